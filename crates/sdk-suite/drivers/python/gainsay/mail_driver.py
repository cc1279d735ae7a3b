import os
from typing import Any

from gainsay import Driver
from gainsay.network import Network
from gainsay.timers import Timers
from gainsay.trace import TraceLog


class Mail(Driver):
    weights = {"Drop": 0.5}
    faults = ["Crash"]

    def setup(self) -> None:
        nodes = self.constants["Nodes"]
        self.sender, self.receiver = nodes[:2]
        self.network = Network(nodes, self.constants["Fifo"], ["Drop", "Duplicate", "Cut", "Partition"])
        self.timers = Timers(self.constants["Drift"])
        self.network.send(self.sender, self.receiver, 1)
        self.network.send(self.sender, self.receiver, 2)
        self.timers.set("slow", 2)
        self.timers.set("fast", 1)
        self.trace = TraceLog(os.environ.get("TRACE", os.devnull))
        self.trace.start(self.state())

    def state(self) -> dict[str, object]:
        flight = self.network.in_flight(self.sender, self.receiver)
        return {"flight": flight, "now": int(self.timers.now), "echo": self.constants["Echo"]}

    def moves(self) -> list[tuple[Any, ...]]:
        return [*self.network.moves(), *self.timers.moves(), ("Send",), ("Crash",)]

    def step(self, kind: str, *arguments: Any) -> None:
        if kind == "Timeout":
            self.timers.fire(*arguments)
        elif kind == "Send":
            self.network.send(self.sender, self.receiver, 3)
        elif kind == "Crash":
            self.network.clear(self.receiver)
            self.timers.cancel("slow")
        elif (message := self.network.step(kind, *arguments)) is not None:
            self.emit(kind, message)
        self.trace.log(kind, arguments, self.state())
