"""What carries packets between the players."""

import contextlib
import heapq
import random
from collections.abc import Sequence
from typing import Any, Protocol

from ecs_dino.checks import fraction, non_negative, whole

_LARGEST_DATAGRAM = 65_535  # Windows raises for one that does not fit.


class Link(Protocol):
    """One player's end of a network. It may lose, repeat, delay and reorder, but never block.

    Attributes:
        player: This player's number, from 0.
        players: How many there are.
    """

    player: int
    players: int

    def send(self, player: int, data: bytes) -> None:
        """Send up to 1,200 bytes."""

    def receive(self) -> tuple[int | None, bytes] | None:
        """The next sender and packet, or None if there is none. A stranger's number is None."""

    def close(self) -> None:
        """It will not be used again."""


class Udp:
    """A `Link` over UDP. It listens at this player's own address, and no other.

    Args:
        addresses: Every player's, in the same order on each machine: "192.168.1.5:7000",
            "[::1]:7000" or a pair of host and port.
        player: Which of them is this one.

    Raises:
        OSError: A name is unknown, or the address is in use or is not this machine's.
    """

    def __init__(self, addresses: Sequence[str | tuple[str, int]], player: int) -> None:
        import socket  # Most games never need it.

        self.player, self.players = whole("player", player), len(addresses)
        if isinstance(addresses, str) or self.player >= self.players:
            raise ValueError(f"Player {player} needs a list with its address, got {addresses!r}.")
        places, at = [*map(_host_and_port, addresses)], player
        try:
            family, *_, own = socket.getaddrinfo(*places[at], type=socket.SOCK_DGRAM)[0]
            self._addresses: list[Any] = []
            for at in range(self.players):
                self._addresses.append(
                    socket.getaddrinfo(*places[at], family, socket.SOCK_DGRAM)[0][4]
                )
            with contextlib.ExitStack() as on_failure:
                self._socket, at = (
                    on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM)),
                    player,
                )
                self._socket.bind(own)
                on_failure.pop_all()
        except OSError as error:
            raise OSError(
                f"Cannot use {addresses[at]!r} for player {at}: {error.strerror}."
            ) from None
        self._socket.setblocking(False)
        self._players = {address[:2]: n for n, address in enumerate(self._addresses)}
        if len(self._players) < self.players:
            self.close()
            raise ValueError(f"Each player needs an address of its own, got {addresses!r}.")

    def send(self, player: int, data: bytes) -> None:
        """One that cannot be sent is lost, as any may be."""
        with contextlib.suppress(OSError):
            self._socket.sendto(data, self._addresses[player])

    def receive(self) -> tuple[int | None, bytes] | None:
        """As for `Link`."""
        while True:
            try:
                data, address = self._socket.recvfrom(_LARGEST_DATAGRAM)
            except BlockingIOError:
                return None
            except ConnectionError:  # On Windows, for each of ours that nobody was there to get.
                continue
            return self._players.get(address[:2]), data

    def close(self) -> None:
        """Stop listening."""
        self._socket.close()


def _host_and_port(address: Any) -> tuple[str, int]:
    host, *_, port = address.rpartition(":") if isinstance(address, str) else address
    if not (host and str(port).isdecimal() and 0 < int(port) < 65_536):
        raise ValueError(
            f'An address is a host and a port, as in "10.0.0.5:7000", got {address!r}.'
        )
    return host.strip("[]"), int(port)


class SimulatedNetwork:
    """A bad network in memory, for tests. Its time passes only by `advance`.

    Args:
        players: How many.
        latency: Seconds that a packet takes, one way.
        jitter: Each takes up to this many more or fewer, so some overtake others.
        loss: The share that never arrives. These three are also attributes.
        seed: For the jitter and the loss.

    Attributes:
        links: Each player's `Link`.
    """

    def __init__(
        self, players: int = 2, *, latency: float = 0.0, jitter: float = 0.0, loss: float = 0.0,
        seed: int = 0,
    ) -> None:  # fmt: skip
        self.latency, self.jitter = non_negative("latency", latency), non_negative("jitter", jitter)
        self.loss, self._random, self._time = fraction("loss", loss), random.Random(seed), 0.0
        self._on_the_way: list[list[tuple[float, int, bytes]]] = [
            [] for _ in range(whole("players", players))
        ]
        self.links: list[Link] = [_SimulatedLink(self, n, players) for n in range(players)]

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        self._time += non_negative("seconds", seconds)


class _SimulatedLink:
    def __init__(self, network: SimulatedNetwork, player: int, players: int) -> None:
        self._network, self.player, self.players = network, player, players

    def send(self, player: int, data: bytes) -> None:
        network = self._network
        if network._random.random() >= network.loss:
            due = network._time + network.latency + network._random.uniform(-1, 1) * network.jitter
            heapq.heappush(network._on_the_way[player], (due, self.player, data))

    def receive(self) -> tuple[int | None, bytes] | None:
        waiting = self._network._on_the_way[self.player]
        return (
            heapq.heappop(waiting)[1:] if waiting and waiting[0][0] <= self._network._time else None
        )

    def close(self) -> None:
        pass
