"""Whatever arrives is dropped by name or is harmless. Each socket is the test's own."""

import contextlib
import random
import socket
import time
import zlib

import pytest

from ecs_dino import World
from ecs_dino.net import Session, SimulatedNetwork, Udp, packets


class Tapped:
    """A link whose packets can be read, and which can be handed others."""

    def __init__(self, link):
        self.link, self.player, self.players = link, link.player, link.players
        self.heard, self.forged = [], []
        self.send, self.close = link.send, link.close

    def receive(self):
        if self.forged:
            return self.forged.pop()
        if received := self.link.receive():
            self.heard.append(received[1])
        return received


def pair(steps=20, games=("", "")):
    links = list(map(Tapped, SimulatedNetwork().links))
    sessions = [Session(World(), link, game=game) for link, game in zip(links, games, strict=True)]
    for _ in range(steps):
        for session in sessions:
            session.step()
    return links[0], *sessions


def altered(data, **changes):
    return packets.encoded(packets.decoded(data)._replace(**{"number": 999} | changes))


def with_run(*run):
    return lambda data: altered(data, runs=[packets.Run(*run)])


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("cut or damaged", lambda data: data[:-1]),
        ("cut or damaged", lambda data: data[:3]),
        ("cut or damaged", lambda data: b""),
        ("cut or damaged", lambda data: data[:30] + bytes([data[30] ^ 1]) + data[31:]),
        ("oversized", lambda data: data + bytes(60_000)),
        ("repeated or late", lambda data: data),
        ("not ours", lambda data: b"\x80\x04\x95 a pickle"),
        ("another version", lambda data: b"DINO\2" + data[5:]),
        ("another game", lambda data: altered(data, game=1)),
        ("another session", lambda data: altered(data, token=1)),
        ("malformed", with_run(9, 0, bytes(8))),
        ("malformed", with_run(1, 0, bytes(7))),
        ("malformed", with_run(1, 8 * 10**6, bytes(8))),
    ],
)
def test_a_bad_packet_is_dropped_by_name_and_play_goes_on(cause, spoil):
    link, ours, theirs = pair()
    link.forged.append((1, spoil(link.heard[-1])))
    before = ours.steps
    for _ in range(20):
        ours.step(), theirs.step()
    assert (ours.dropped, ours.steps, ours.desync) == ({cause: 1}, before + 20, None)


def test_two_games_never_start_and_say_why():
    _, ours, theirs = pair(games=("chess 1", "chess 2"))
    assert (ours.steps, ours.waiting_for, theirs.dropped) == (0, [1], {"another game": 20})


def test_a_flood_costs_each_step_a_fixed_number_of_packets():
    link, ours, _ = pair()
    link.forged += [(None, link.heard[-1])] * 1000
    ours.step()
    assert ours.dropped == {"from a stranger": 256}


@pytest.mark.filterwarnings("ignore:Player 1's world parted")
@pytest.mark.parametrize("seed", range(4))
def test_no_packet_raises_or_takes_much_memory(seed):
    """Half get a right checksum, and so go further."""
    rng = random.Random(seed)
    for _ in range(25):
        link, ours, theirs = pair(5)
        for _ in range(20):
            data = bytearray(altered(link.heard[-1], number=len(link.heard) + 3)[:-4])
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(rng.choice([0, 29, 39]), len(data) + 1) if len(data) > 39 else 0
                size = rng.randrange(5)
                data[at : at + rng.choice([size, size, 0, 99])] = rng.randbytes(size)
            check = zlib.crc32(data) ^ rng.randrange(2)
            link.forged.append(
                (rng.choice([1, 1, 1, 0, 7, -1]), bytes(data) + check.to_bytes(4, "little"))
            )
            ours.step(), theirs.step()
        assert sum(map(len, ours._exchange.inputs)) < 2 * 8 * 650


@pytest.fixture
def sockets():
    with contextlib.ExitStack() as stack:
        made = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(3)]
        for each in made:
            each.bind(("127.0.0.1", 0))
        yield made


def test_two_play_over_loopback_and_a_stranger_is_not_heard(sockets):
    addresses = [each.getsockname() for each in sockets[:2]]
    for each in sockets[:2]:
        each.close()
    named = [f"127.0.0.1:{port}" for _, port in addresses]
    with Session(World(), Udp(addresses, 0)) as first, Session(World(), Udp(named, 1)) as second:
        sockets[2].sendto(bytes(9000), addresses[0])
        second.world.input.press("jump")
        deadline = time.monotonic() + 30
        while first.confirmed < 30 and time.monotonic() < deadline:
            first.step(), second.step()
        assert [first.world.input.held("jump", player) for player in (0, 1)] == [False, True]
        assert first.dropped == {"from a stranger": 1}
    Udp(addresses, 0).close()  # It has been given back.


def test_a_bad_address_is_named(sockets):
    taken, other = (each.getsockname() for each in sockets[:2])
    with pytest.raises(OSError, match=f"{taken[1]}.* for player 0"):
        Udp([taken, other], 0)
    for bad in ("127.0.0.1", "127.0.0.1:x", ":7000", ("127.0.0.1", 70_000)):
        with pytest.raises(ValueError, match="a host and a port"):
            Udp([bad, other], 1)
    with pytest.raises(ValueError, match="Player 2 needs"):
        Udp([taken, other], 2)
    sockets[0].close()
    with pytest.raises(ValueError, match="of its own"):
        Udp([taken, taken], 0)
