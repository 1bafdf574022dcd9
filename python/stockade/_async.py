"""The bridge to asyncio, which is imported only when it is needed.

An awaited call waits on a thread, and its async host functions run on the caller's loop. Those of a
plain call run on a loop of ours.
"""

import asyncio
import contextlib
import contextvars
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from stockade._caller import caller, on_behalf
from stockade._native import Stop

T = TypeVar("T")


class _Shared:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # Unbounded, as a call that queued for a thread might be what the others are waiting for.
        self.threads = ThreadPoolExecutor(sys.maxsize, "stockade")
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                run = self._loop.run_forever
                threading.Thread(target=run, name="stockade-loop", daemon=True).start()
            return self._loop


_shared = _Shared()
os.register_at_fork(after_in_child=_shared.reset)


async def in_thread(work: Callable[[], T]) -> T:
    """Awaits `work`. Cancelling ends whatever call it is in, and waits until it has ended."""
    loop, stop, context = asyncio.get_running_loop(), Stop(), contextvars.copy_context()
    done = loop.run_in_executor(_shared.threads, context.run, on_behalf, stop, loop, work)
    try:
        return await asyncio.shield(done)
    except asyncio.CancelledError:
        stop.request()
        with contextlib.suppress(Exception):
            await done
        raise


def start(
    awaitable: Awaitable[object], answer: Callable[[Callable[[], object]], None]
) -> Callable[[], None]:
    """Starts it, and gives a function that cancels it. `answer` gets the finished task's result."""
    loop = caller.loop or _shared.loop()
    tasks: list[asyncio.Future[object]] = []

    def begin() -> None:
        tasks.append(asyncio.ensure_future(awaitable))
        tasks[0].add_done_callback(lambda task: answer(task.result))

    def cancel() -> None:
        with contextlib.suppress(RuntimeError):  # a closed loop has cancelled it already
            loop.call_soon_threadsafe(lambda: tasks[0].cancel())

    loop.call_soon_threadsafe(begin)
    return cancel
