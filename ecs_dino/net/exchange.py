"""Gets each player's input, and each one's checksums, to all the others. It knows no world."""

import os
from collections import Counter
from dataclasses import dataclass, field

from ecs_dino.net.links import Link
from ecs_dino.net.packets import CHECKS, MAX_PLAYERS, ROOM, Dropped, Packet, Run, decoded, encoded

CHECK_BYTES = 4
_MOST_PACKETS = 256  # That one poll reads. A flood costs a frame no more than this.
_MOST_AHEAD = 600  # Steps. No honest player is this far ahead, so memory stays bounded.
_MOST_CHECK_BYTES = 32 * CHECK_BYTES
_GOODBYES = 5
_SMOOTHING = 0.05


@dataclass
class Peer:
    """Attributes:
    latest: Its newest packet that had our token.
    silence: Polls since that came.
    ahead: Steps by which we are truly ahead of it, smoothed.
    """

    token: int = 0
    latest: Packet | None = None
    silence: int = 0
    ahead: float = 0.0
    checks: bytearray = field(default_factory=bytearray)


class Exchange:
    """Attributes:
    inputs: Each player's so far, with `width` bytes for a step.
    checks: This player's own.
    peers: The other players who are still there.
    ended: Those who have left, and all of whose input has been agreed on.
    has_started: Everyone has answered.
    """

    def __init__(self, link: Link, game: int, width: int, patience: int, dropped: Counter[str]):
        self._link, self._game, self._width, self._patience = link, game, width, patience
        self.inputs, self.checks = [bytearray() for _ in range(link.players)], bytearray()
        self.peers = {player: Peer() for player in range(link.players) if player != link.player}
        self.ended: set[int] = set()
        self.has_started, self._dropped = False, dropped
        self._token, self._sent, self._gone = int.from_bytes(os.urandom(8)), 0, 0

    def poll(self, steps: int) -> None:
        for _ in range(_MOST_PACKETS):
            if (received := self._link.receive()) is None:
                break
            try:
                self._take(*received, steps)
            except Dropped as reason:
                self._dropped[str(reason)] += 1
        self.has_started = self.has_started or all(peer.latest for peer in self.peers.values())
        for player, peer in list(self.peers.items()) if self.has_started else ():
            peer.silence += 1
            if peer.silence > self._patience:
                self._lose(player)
            elif peer.latest:  # Each sees the other late, by the same amount.
                ahead = (steps - peer.latest.steps - peer.latest.lead) / 2
                peer.ahead += (ahead - peer.ahead) * _SMOOTHING
        if self._gone:
            self._agree_on_ends()

    def _take(self, sender: int | None, data: bytes, steps: int) -> None:
        if sender is None or (peer := self.peers.get(sender)) is None:
            raise Dropped(
                "from a player who has left" if self._is_gone(sender) else "from a stranger"
            )
        packet = decoded(bytes(data))
        if packet.game != self._game:
            raise Dropped("another game")
        if self.has_started and packet.token != peer.token:
            raise Dropped("another session")
        if packet.echo != self._token:  # It has yet to hear from us.
            if packet.token != peer.token:
                peer.token, peer.latest = packet.token, None
            return
        if peer.latest and packet.token == peer.token and packet.number <= peer.latest.number:
            raise Dropped("repeated or late")
        for stream, offset, run in packet.runs:
            width = CHECK_BYTES if stream == CHECKS else self._width
            if (
                offset % width
                or len(run) % width
                or offset + len(run) > (steps + _MOST_AHEAD) * width
            ):
                raise Dropped("malformed")
        peer.token, peer.latest, peer.silence = packet.token, packet, 0
        if self.has_started:
            self._learn(sender, peer, packet)

    def _learn(self, sender: int, peer: Peer, packet: Packet) -> None:
        if packet.gone >> self._link.player & 1:  # It has given up on us.
            self._lose(sender)
            return
        for player in [each for each in self.peers if packet.gone >> each & 1]:
            self._lose(player)
        for stream, offset, data in packet.runs:
            is_relayed = self._is_gone(stream) and stream not in self.ended
            if stream in (sender, CHECKS) or is_relayed:
                known = peer.checks if stream == CHECKS else self.inputs[stream]
                known += data[len(known) - offset :] if offset <= len(known) else b""

    def _is_gone(self, player: int | None) -> bool:
        return player is not None and player in range(MAX_PLAYERS) and self._gone >> player & 1 == 1

    def _lose(self, player: int) -> None:
        del self.peers[player]
        self._gone |= 1 << player

    def _agree_on_ends(self) -> None:
        """A leaver's input ends with the most that anyone got before they all stopped listening."""
        reports = [peer.latest for peer in self.peers.values() if peer.latest]
        if all(report.gone == self._gone for report in reports):
            for player, known in enumerate(self.inputs):
                if self._is_gone(player) and all(r.received[player] <= len(known) for r in reports):
                    self.ended.add(player)

    def send(self, steps: int) -> None:
        self._sent += 1
        own, lengths = self._link.player, [*map(len, self.inputs), 0, 0][:MAX_PLAYERS]
        relayed = [(n, each) for n, each in enumerate(self.inputs) if n != own and self._is_gone(n)]
        for player, peer in self.peers.items():
            runs, room, latest = [], ROOM, peer.latest
            for stream, known in ((CHECKS, self.checks), (own, self.inputs[own]), *relayed):
                offset = latest.received[stream] if latest else len(known)
                size = _MOST_CHECK_BYTES if stream == CHECKS else room - room % self._width
                if data := bytes(known[offset : offset + size]):
                    runs.append(Run(stream, offset, data))
                    room -= len(data)
            lead = max(min(steps - latest.steps, _MOST_AHEAD), -_MOST_AHEAD) if latest else 0
            head = self._game, self._token, peer.token, self._sent, steps, lead, self._gone
            self._link.send(player, encoded(Packet(*head, (*lengths, len(peer.checks)), runs)))

    def leave(self, steps: int) -> None:
        self._gone |= 1 << self._link.player
        for _ in range(_GOODBYES):
            self.send(steps)
