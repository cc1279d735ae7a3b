"""Calls back when the target enters a function, leaves one or reaches a line, without changing the target."""

from __future__ import annotations

import ast
import dis
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from . import line_coverage
from .source import DriverError, is_target

RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True)
class Call:
    """What a hook can see."""

    task: str
    """The name of the thread or task that is running."""
    locals: dict[str, Any]
    """The function's arguments and local variables; for a built-in, those of its caller."""
    result: Any = None
    """What a Python function returned."""


Hook = Callable[[Call], object]


class Interceptor:
    def __init__(self, current_task: Callable[[], str | None]) -> None:
        self._current_task = current_task
        # Keyed by the profiler's event and a code object, or a built-in's name.
        self._call_hooks: dict[tuple[str, object], list[Hook]] = defaultdict(list)
        self._line_hooks: dict[CodeType, dict[int, list[Hook]]] = {}
        self._statement_lines: dict[tuple[CodeType, int], range] = {}
        self._entered: set[FrameType] = set()

    def on_call(self, function: Any, hook: Hook) -> None:
        self._add("call", function, hook)

    def on_return(self, function: Any, hook: Hook) -> None:
        self._add("return", function, hook)

    def on_line(self, function: Any, quote: str, hook: Hook) -> None:
        code = code_of(function)
        if code is None:
            raise DriverError(f"{function!r} is not a Python function, so it has no lines")
        line = line_of(code, quote)
        self._line_hooks.setdefault(code, {}).setdefault(line, []).append(hook)
        self._statement_lines[code, line] = rest_of_statement(code, line)

    def watch_this_thread(self) -> None:
        if self._call_hooks:
            sys.setprofile(self._profile)
        if self._line_hooks or line_coverage.FILES:
            sys.settrace(self._trace_call)

    def _add(self, event: str, function: Any, hook: Hook) -> None:
        code = code_of(function)
        if code is None and not (inspect.isbuiltin(function) or inspect.ismethoddescriptor(function)):
            raise DriverError(f"{function!r} is not a function or a method")
        self._call_hooks[(event, code) if code else (f"c_{event}", function.__qualname__)].append(hook)

    def _profile(self, frame: FrameType, event: str, argument: Any) -> None:
        is_builtin = event.startswith("c_")
        hooks = self._call_hooks.get((event, argument.__qualname__ if is_builtin else frame.f_code))
        if not hooks:
            return
        if is_builtin:
            if is_target(frame.f_code.co_filename):
                self._fire(hooks, frame)
        elif event == "return":
            # The profiler also says "return" when a function raises, yields or awaits.
            if dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("RETURN_VALUE", "RETURN_CONST"):
                self._fire(hooks, frame, argument)
        elif frame not in self._entered:
            if frame.f_code.co_flags & RESUMABLE:
                self._entered.add(frame)
            self._fire(hooks, frame)

    def _trace_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        hooks, previous = self._line_hooks.get(frame.f_code), frame.f_lineno
        file = frame.f_code.co_filename

        def trace_line(frame: FrameType, event: str, _argument: Any) -> Any:
            nonlocal previous
            if event == "line":
                line_coverage.note(file, frame.f_lineno)
            if event == "line" and hooks:
                line, came_from, previous = frame.f_lineno, previous, frame.f_lineno
                # Python comes back to a statement's first line to leave a `with`, or to make a call that spans lines.
                if line in hooks and came_from not in self._statement_lines[frame.f_code, line]:
                    self._fire(hooks[line], frame)
            return trace_line

        return trace_line if hooks or file in line_coverage.FILES else None

    def _fire(self, hooks: list[Hook], frame: FrameType, result: Any = None) -> None:
        task = self._current_task()
        if task is None:
            return
        for hook in hooks:
            try:
                hook(Call(task, dict(frame.f_locals), result))
            except Exception as error:
                # It would surface inside the target, which might handle it as its own.
                raise DriverError(f"a hook raised {error!r}").with_traceback(error.__traceback__) from None
        # Before 3.13, Python writes its snapshot of the locals back when a trace function returns. Taking a new one
        # keeps what other threads did to shared variables while a hook was paused.
        _ = frame.f_locals


def code_of(function: Any) -> CodeType | None:
    function = function.fget if isinstance(function, property) else function
    code = getattr(inspect.unwrap(getattr(function, "__func__", function)), "__code__", None)
    return code if isinstance(code, CodeType) else None


def line_of(code: CodeType, quote: str) -> int:
    """The one line of the function that holds `quote` and can run."""
    lines, first = inspect.getsourcelines(code)
    runnable = {line for _, line in dis.findlinestarts(code)} - {code.co_firstlineno}
    wanted = " ".join(quote.split())
    found = [at for at, text in enumerate(lines, first) if at in runnable and wanted in " ".join(text.split())]
    if len(found) != 1:
        raise DriverError(f"{quote!r} must be on exactly one line of {code.co_name} that runs, and is on {len(found)}")
    return found[0]


def rest_of_statement(code: CodeType, line: int) -> range:
    """The later lines of the statement that starts on `line`; none for a loop, whose first line really runs again."""
    for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.stmt) and node.lineno == line:
            is_loop = isinstance(node, (ast.For, ast.AsyncFor, ast.While))
            return range(0) if is_loop else range(line + 1, (node.end_lineno or line) + 1)
    return range(0)
