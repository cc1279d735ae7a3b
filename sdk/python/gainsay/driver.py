"""The base of every driver."""

from __future__ import annotations

import os
import random
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from . import line_coverage
from .encoding import encode
from .interception import Hook, Interceptor
from .source import DriverError, failure_of

Move = Sequence[Any]


class Driver:
    """Drives code that is already made of steps. Override `setup`, `state`, `moves` and `step`.

    Every run gets a new process and a new instance.
    """

    knobs: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """Sizes and settings for gainsay to vary. This run's values are in `self.knob`."""
    weights: ClassVar[Mapping[str, float]] = {}
    """How likely each kind of move is, against 1."""
    faults: ClassVar[Collection[str]] = ()
    """The kinds of move that are faults."""

    def __init__(self, seed: int, constants: dict[str, Any], knobs: dict[str, Any], folder: Path) -> None:
        self.constants = constants
        self.knob = {name: values[0] for name, values in self.knobs.items()} | knobs
        self.folder = folder
        self.random = random.Random(seed)
        self.__events: list[dict[str, Any]] = []
        self.__failure: dict[str, Any] | None = None
        self._pauses: list[str] = []
        self._pauses_reached: list[str] = []
        self.__is_stepping = False
        self._interceptor = Interceptor(self._current_task)

    def setup(self) -> Any:
        """Create the objects under test."""
        raise DriverError("the driver needs a setup() method")

    def state(self) -> Mapping[str, Any]:
        """The model's variables as they stand in the real code. Leave out those that cannot be seen."""
        raise DriverError("the driver needs a state() method")

    def moves(self) -> Sequence[Move]:
        """The driver's own moves that are enabled now, such as `("Deliver", "a", "b")`."""
        return []

    def step(self, kind: str, *arguments: Any) -> None:
        """Make one of the driver's own moves."""
        raise DriverError(f"moves() offers {kind}, so the driver needs a step() method")

    def emit(self, action: str, *arguments: Any) -> None:
        """Say that the model's action just happened."""
        self.__events.append({"action": action, "args": encode(arguments)})

    def on_call(self, function: Any, hook: Hook) -> None:
        """Call `hook` as `function` is entered."""
        self._interceptor.on_call(function, hook)

    def on_return(self, function: Any, hook: Hook) -> None:
        """Call `hook` as `function` returns, but not when it raises."""
        self._interceptor.on_return(function, hook)

    def on_line(self, function: Any, quote: str, hook: Hook) -> None:
        """Call `hook` just before the line of `function` that holds `quote`."""
        self._interceptor.on_line(function, quote, hook)

    # What follows is for the server, and for the drivers that bring a scheduler.

    def _start(self) -> None:
        self.setup()
        self._interceptor.watch_this_thread()

    def _current_task(self) -> str | None:
        return "driver" if self.__is_stepping else None

    def _scheduler_moves(self) -> list[Move]:
        return []

    def _make_scheduler_move(self, move: Move) -> None:
        raise NotImplementedError

    def _blocked_tasks(self) -> dict[str, str]:
        """The tasks that must finish and cannot run now, each with where it waits."""
        return {}

    def _make(self, move: Move) -> None:
        for own in self.moves():
            if encode(own) == move:
                self.__is_stepping = True
                try:
                    self.step(*own)
                except Exception as error:
                    self._fail(error)
                self.__is_stepping = False
                return
        self._make_scheduler_move(move)

    def _fail(self, error: BaseException) -> None:
        failure = failure_of(error)
        if failure is None:
            raise error
        self.__failure = self.__failure or failure

    def _observe(self) -> dict[str, Any]:
        moves = [*self._scheduler_moves(), *self.moves()]
        # A fault may end a hang, but nobody can count on one.
        can_go_on = any(move[0] not in self._fault_kinds() for move in moves)
        blocked = self._blocked_tasks()
        if self.__failure is None and not can_go_on and blocked:
            message = "; ".join(f"{name} waits at {place}" for name, place in blocked.items())
            self.__failure = {"kind": "deadlock", "message": message}
        state = self.state()
        if not isinstance(state, Mapping):
            raise DriverError(f"state() must return a dict of the model's variables, not {type(state).__name__}")
        events, self.__events = self.__events, []
        reached, self._pauses_reached = self._pauses_reached, []
        seen = {"events": events, "state": encode(state), "moves": encode(moves), "failure": self.__failure}
        return seen | {"blocked": list(blocked), "pauses": reached, "lines": line_coverage.take()}

    def _fault_kinds(self) -> set[str]:
        return {*self.faults, *os.environ.get("GAINSAY_FAULTS", "").split()}
