"""The one kind of packet. Each has all that its reader may lack, so any may be lost."""

import struct
import zlib
from typing import NamedTuple

MAX_PLAYERS = 4
CHECKS = (
    MAX_PLAYERS  # After a stream of input for each player comes that of the sender's checksums.
)
MAX_BYTES = 1200  # It crosses any network in one piece.
_START = b"DINO\1"  # With the version.
_HEAD = struct.Struct(f"<QQQIIhB{MAX_PLAYERS + 1}I")
_RUN, _CRC = struct.Struct("<BIH"), struct.Struct("<I")
ROOM = MAX_BYTES - len(_START) - _HEAD.size - (MAX_PLAYERS + 1) * _RUN.size - _CRC.size


class Dropped(Exception):
    """Why a packet is of no use."""


class Run(NamedTuple):
    """A part of a stream, from a byte's offset on."""

    stream: int
    offset: int
    data: bytes


class Packet(NamedTuple):
    game: int
    token: int  # New for each session.
    echo: int  # The reader's token, which a stranger or an earlier session cannot know.
    number: int
    steps: int
    lead: int  # How many steps the sender seems to itself to be ahead of the reader.
    gone: int  # A bit for each player who has left.
    received: tuple[int, ...]  # Bytes of each stream.
    runs: list[Run]


def encoded(packet: Packet) -> bytes:
    runs = [_RUN.pack(stream, offset, len(data)) + data for stream, offset, data in packet.runs]
    data = b"".join([_START, _HEAD.pack(*packet[:7], *packet.received), *runs])
    return data + _CRC.pack(zlib.crc32(data))


def decoded(data: bytes) -> Packet:
    at, end = len(_START) + _HEAD.size, len(data) - _CRC.size
    if len(data) > MAX_BYTES:
        raise Dropped("oversized")
    if not _START[:4].startswith(data[:4]):
        raise Dropped("not ours")
    if not _START.startswith(data[: len(_START)]):
        raise Dropped("another version")
    if end < at or zlib.crc32(data[:end]) != _CRC.unpack_from(data, end)[0]:
        raise Dropped("cut or damaged")
    head, runs = _HEAD.unpack_from(data, len(_START)), list[Run]()
    while at + _RUN.size <= end:
        stream, offset, size = _RUN.unpack_from(data, at)
        at += _RUN.size + size
        runs.append(Run(stream, offset, data[at - size : at]))
    if at != end or any(run.stream > CHECKS for run in runs):
        raise Dropped("malformed")
    return Packet(head[0], head[1], head[2], head[3], head[4], head[5], head[6], head[7:], runs)
