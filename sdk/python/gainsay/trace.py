"""Records what running code does, for `gainsay tla validate`. It needs no driver."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from .encoding import encode


class TraceLog:
    """Writes one JSON line for each step. Log a step while still holding the lock that makes it atomic."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = open(path, "w", encoding="utf-8")
        self._lock = threading.Lock()

    def start(self, state: Mapping[str, Any]) -> None:
        """The state before the first step."""
        self._write({"events": [], "state": state})

    def log(self, action: str, arguments: Sequence[Any] = (), state: Mapping[str, Any] | None = None) -> None:
        """The spec's action has happened, and left these variables so. Any of them may be left out."""
        self._write({"action": action, "args": arguments, "state": state or {}})

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> TraceLog:
        return self

    def __exit__(self, *_raised: object) -> None:
        self.close()

    def _write(self, record: Mapping[str, Any]) -> None:
        with self._lock:
            self._file.write(json.dumps(encode(record), allow_nan=False) + "\n")
            self._file.flush()
