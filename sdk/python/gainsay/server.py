"""Speaks the driver protocol.

Each run gets a forked process. So nothing survives from one run to the next, neither the target's globals nor its
blocked threads, and the target is imported only once.
"""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import random
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

from . import line_coverage
from .driver import Driver
from .patched import patched_symbols
from .source import describe

# Just before gainsay gives up on a reply, the stacks go to standard error, which it shows.
STACKS_AFTER = float(os.environ.get("GAINSAY_REPLY_SECONDS", "10")) * 0.8


class RunServer:
    """Answers the requests of one run."""

    def __init__(self, driver_class: type[Driver], driver_file: str, folder: Path, declares: bool) -> None:
        self._driver_class = driver_class
        self._driver_file = driver_file
        self._folder = folder
        self._declares = declares

    def serve(self, line: bytes, requests: BinaryIO, replies: BinaryIO) -> bytes:
        """Returns the request that begins the next run, or nothing once gainsay has gone."""
        faulthandler.register(signal.SIGALRM, all_threads=True)
        while True:
            signal.setitimer(signal.ITIMER_REAL, STACKS_AFTER)
            try:
                reply = json.dumps(self._answer(json.loads(line)), allow_nan=False)
            except BaseException as error:
                reply = json.dumps({"error": describe(error)})
            signal.setitimer(signal.ITIMER_REAL, 0)
            replies.write(reply.encode() + b"\n")
            replies.flush()
            line = requests.readline()
            if not line or json.loads(line)["op"] != "step":
                return line

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["op"] == "step":
            return self._step(request["move"])
        first = self._reset(request)
        if request["op"] == "reset":
            return first | {"declares": self._declarations()} if self._declares else first
        replies = [first]
        for move in request["moves"]:
            if move in replies[-1]["moves"] and not replies[-1]["failure"]:
                replies.append(self._step(move))
        return {"replies": replies}

    def _reset(self, request: dict[str, Any]) -> dict[str, Any]:
        random.seed(request["seed"])
        self._driver = self._driver_class(request["seed"], request["constants"], request["knobs"], self._folder)
        line_coverage.watch_setup()
        self._driver._start()
        return self._driver._observe()

    def _step(self, move: list[Any]) -> dict[str, Any]:
        self._driver._make(move)
        return self._driver._observe()

    def _declarations(self) -> dict[str, Any]:
        return {
            "weights": dict(self._driver.weights),
            "faults": sorted(self._driver._fault_kinds()),
            "knobs": {name: list(values) for name, values in self._driver.knobs.items()},
            "pauses": self._driver._pauses,
            "patched": patched_symbols(self._driver_file),
            "lines": line_coverage.runnable(),
            "run": True,
        }


def serve(driver_class: type[Driver], driver_file: str) -> None:
    # A collection that looked at what was imported would make each run's process copy all of it.
    gc.freeze()
    with open(os.environ["GAINSAY_REQUESTS"], "rb") as requests, open(os.environ["GAINSAY_REPLIES"], "wb") as replies:
        line, is_first = requests.readline(), True
        while line:
            with tempfile.TemporaryDirectory() as folder:
                server = RunServer(driver_class, driver_file, Path(folder), is_first)
                line, is_first = serve_in_child(server, line, requests, replies), False


def serve_in_child(server: RunServer, line: bytes, requests: BinaryIO, replies: BinaryIO) -> bytes:
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            with open(writing, "wb") as handover:
                handover.write(server.serve(line, requests, replies) or b"\n")
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as handover:
        following = handover.readline()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not following:
        # The run's process died. End as it did, so that gainsay reports the real cause.
        if status < 0:
            os.kill(os.getpid(), -status)
        sys.exit(status)
    return following.strip()
