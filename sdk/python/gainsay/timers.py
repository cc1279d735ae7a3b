"""Named timers on the virtual clock, for code that is made of steps."""

from __future__ import annotations

from .clock import CLOCK


class Timers:
    """The move `("Timeout", name)` fires the earliest timer; with `drift`, any timer, as when clocks disagree."""

    def __init__(self, drift: bool = False) -> None:
        self.now = 0.0
        self._drift = drift
        self._deadlines: dict[str, float] = {}

    def set(self, name: str, seconds: float) -> None:
        """Start the timer, or start it again."""
        self._deadlines[name] = self.now + seconds

    def cancel(self, name: str) -> None:
        self._deadlines.pop(name, None)

    def moves(self) -> list[tuple[str, str]]:
        earliest = min(self._deadlines.values(), default=0)
        return [("Timeout", name) for name, due in sorted(self._deadlines.items()) if self._drift or due == earliest]

    def fire(self, name: str) -> None:
        """Advance `now`, and the `time` module with it, to the timer's deadline."""
        waited = max(0, self._deadlines.pop(name) - self.now)
        self.now += waited
        CLOCK.advance_to(CLOCK.now + waited)
