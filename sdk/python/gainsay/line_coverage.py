"""Tells gainsay which lines of the target ran, when it asks through `$GAINSAY_LINES`."""

from __future__ import annotations

import dis
import inspect
import os
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .patched import read
from .source import ROOT, relative

FILES = {os.path.join(ROOT, file) for file in os.environ.get("GAINSAY_LINES", "").split("\n") if file.endswith(".py")}

_seen: set[tuple[str, int]] = set()
_fresh: dict[str, list[int]] = {}


def note(file: str, line: int) -> None:
    if file in FILES and (file, line) not in _seen:
        _seen.add((file, line))
        _fresh.setdefault(relative(file), []).append(line)


def watch_setup() -> None:
    """Traces this thread until the driver's hooks take over."""

    def trace(frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            note(frame.f_code.co_filename, frame.f_lineno)
        return trace if frame.f_code.co_filename in FILES else None

    if FILES:
        sys.settrace(trace)


def take() -> dict[str, list[int]]:
    """The lines that have run for the first time since the last call."""
    taken = dict(_fresh)
    _fresh.clear()
    return taken


def runnable() -> dict[str, list[int]]:
    """The lines within functions. Those of modules and class bodies ran on import."""
    return {relative(file): sorted(set(_lines(compile(read(file), file, "exec")))) for file in FILES}


def _lines(code: CodeType) -> Iterator[int]:
    if code.co_flags & inspect.CO_NEWLOCALS:
        yield from (line for _, line in dis.findlinestarts(code) if line and line != code.co_firstlineno)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _lines(constant)
