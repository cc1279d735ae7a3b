"""Write a gainsay driver: a small class that runs the real code one controlled step at a time."""

from typing import TYPE_CHECKING, Any

from .driver import Driver
from .interception import Call
from .network import Network
from .source import DriverError
from .thread_driver import ThreadDriver
from .timers import Timers
from .trace import TraceLog

if TYPE_CHECKING:
    from .asyncio_driver import AsyncioDriver

__all__ = ["AsyncioDriver", "Call", "Driver", "DriverError", "Network", "ThreadDriver", "Timers", "TraceLog"]


def __getattr__(name: str) -> Any:
    # Importing asyncio doubles a driver's start-up time, and gainsay starts drivers often.
    if name == "AsyncioDriver":
        from .asyncio_driver import AsyncioDriver

        return AsyncioDriver
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
