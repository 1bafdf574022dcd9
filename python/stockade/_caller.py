"""On whose behalf this thread is calling a jail."""

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from stockade._native import Stop

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")


class _Caller(threading.local):
    stop: Stop | None = None  # cancels what this thread is waiting for
    loop: "asyncio.AbstractEventLoop | None" = None  # runs async host functions


caller = _Caller()


def on_behalf(stop: Stop, loop: "asyncio.AbstractEventLoop | None", work: Callable[[], T]) -> T:
    caller.stop, caller.loop = stop, loop
    try:
        return work()
    finally:
        caller.stop = caller.loop = None


async def in_thread(work: Callable[[], T]) -> T:
    from stockade import _async

    return await _async.in_thread(work)


def is_on_event_loop() -> bool:
    # No loop can be running if asyncio, which is slow to import, has not been imported.
    running_loop = getattr(sys.modules.get("asyncio"), "_get_running_loop", None)
    return running_loop is not None and running_loop() is not None
