"""A simulated network: the schedule decides what arrives, when, and what is lost."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from .source import DriverError

MESSAGE_FAULTS = ("Drop", "Duplicate")
FAULTS = (*MESSAGE_FAULTS, "Cut", "Partition")
KINDS = ("Deliver", "Heal", "Rejoin", *FAULTS)


class Network:
    """One channel from each node to each node. A driver offers `moves()`, and passes those moves to `step()`.

    `faults` may name Drop, Duplicate, Cut (one link, until Heal) and Partition (one node, until Rejoin).
    """

    def __init__(self, nodes: Iterable[Hashable], fifo: bool = True, faults: Collection[str] = ()) -> None:
        if unknown := [fault for fault in faults if fault not in FAULTS]:
            raise DriverError(f"a network has no fault {unknown[0]}; it has {', '.join(FAULTS)}")
        self._nodes = list(nodes)
        self._fifo = fifo
        self._faults = faults
        self._channels: dict[tuple[Hashable, ...], list[Any]] = {
            ends: [] for ends in itertools.product(self._nodes, repeat=2)
        }
        self._cut: set[frozenset[Hashable]] = set()
        self._isolated: set[Hashable] = set()

    def send(self, sender: Hashable, receiver: Hashable, message: Any) -> None:
        """The message is lost if the two are not connected."""
        channel = self._channel(sender, receiver)
        if self.connected(sender, receiver):
            channel.append(message)

    def in_flight(self, sender: Hashable, receiver: Hashable) -> list[Any]:
        """Oldest first."""
        return list(self._channel(sender, receiver))

    def connected(self, one: Hashable, other: Hashable) -> bool:
        ends = frozenset((one, other))
        return one == other or (ends not in self._cut and not ends & self._isolated)

    def clear(self, node: Hashable) -> None:
        """Lose everything on its way to or from `node`, as when it crashes."""
        for ends, channel in self._channels.items():
            if node in ends:
                channel.clear()

    def handles(self, kind: str) -> bool:
        return kind in KINDS

    def moves(self) -> list[tuple[Any, ...]]:
        kinds = ["Deliver", *(fault for fault in MESSAGE_FAULTS if fault in self._faults)]
        moves: list[tuple[Any, ...]] = []
        for ends, channel in self._channels.items():
            places = [ends] if self._fifo and channel else [(*ends, index) for index in range(len(channel))]
            moves += [(kind, *place) for place in places for kind in kinds]
        if "Cut" in self._faults:
            links = itertools.combinations(self._nodes, 2)
            moves += [("Heal" if frozenset(link) in self._cut else "Cut", *link) for link in links]
        if "Partition" in self._faults:
            moves += [("Rejoin" if node in self._isolated else "Partition", node) for node in self._nodes]
        return moves

    def step(self, kind: str, *arguments: Any) -> Any:
        """Returns the message that was delivered, dropped or duplicated, and None for any other move."""
        if kind in ("Cut", "Heal"):
            self._cut ^= {frozenset(arguments)}
        elif kind in ("Partition", "Rejoin"):
            self._isolated ^= set(arguments)
        elif self.handles(kind):
            channel, index = self._channel(*arguments[:2]), 0 if self._fifo else arguments[2]
            if kind != "Duplicate":
                return channel.pop(index)
            channel.insert(index + 1, copy.deepcopy(channel[index]))
            return channel[index]
        else:
            raise DriverError(f"{kind} is no move of a network")
        for ends, channel in self._channels.items():
            if not self.connected(*ends):
                channel.clear()
        return None

    def _channel(self, sender: Hashable, receiver: Hashable) -> list[Any]:
        if (sender, receiver) not in self._channels:
            raise DriverError(
                f"the network has no channel from {sender!r} to {receiver!r}; its nodes are {self._nodes}"
            )
        return self._channels[sender, receiver]
