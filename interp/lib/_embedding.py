"""The Python half of calls from a host: top-level `await`, and answers that come later."""

from __future__ import annotations

import sys

import _host  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Future
    from types import CoroutineType
    from typing import Any

_COMMON_MODULES = (
    "asyncio", "collections", "dataclasses", "datetime", "decimal", "functools", "itertools",
    "json", "math", "os", "random", "re", "string", "time", "typing",
)  # fmt: skip

# By ticket: the answers that a task awaits, and those that came before any task did.
_awaited: dict[int, Future[tuple[Any, Any]]] = {}
_early: dict[int, tuple[Any, Any]] = {}


def run_to_end(coroutine: CoroutineType[Any, Any, Any]) -> Any:
    import asyncio

    outer = asyncio._get_running_loop()  # the host may have called back from within one
    asyncio._set_running_loop(None)
    try:
        return asyncio.run(coroutine)
    except BaseException as error:
        # The event loop's frames would only hide the program's.
        entry = error.__traceback__
        while entry is not None and entry.tb_frame.f_code is not coroutine.cr_code:
            entry = entry.tb_next
        error.__traceback__ = entry or error.__traceback__
        raise
    finally:
        asyncio._set_running_loop(outer)


def forget_loop() -> None:
    """Drops the loop that a limit cut short, and runs none of its tasks again."""
    import asyncio

    loop: Any = asyncio._get_running_loop()
    _awaited.clear()
    _early.clear()
    if loop is None:
        return
    asyncio._set_running_loop(None)
    if (task := asyncio.current_task(loop)) is not None:
        asyncio._leave_task(loop, task)
    loop.set_exception_handler(lambda *_: None)
    loop._thread_id = None
    loop.close()


async def call_later(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    result = _host.start_call(function, *args, **kwargs)
    return await result if getattr(type(result), "cr_code", None) else result


async def answer(ticket: int) -> Any:
    import asyncio

    if ticket in _early:
        value, error = _early.pop(ticket)
    else:
        loop: Any = asyncio.get_running_loop()
        loop._selector.wait_for_host = _wait
        _awaited[ticket] = future = loop.create_future()
        try:
            value, error = await future
        finally:
            if _awaited.pop(ticket, None) is not None:
                _host.abandon_answer(ticket)
    if error is not None:
        raise error
    return value


def _wait(timeout: float | None) -> bool:
    """Waits in the event loop's place, unless no task expects anything of the host."""
    if not _awaited:
        return False
    while _awaited and (arrival := _host.await_answer(timeout)) is not None:
        ticket, value, error = arrival
        future = _awaited.pop(ticket, None)
        if future is None:
            _early[ticket] = value, error
        elif not future.cancelled():
            future.set_result((value, error))
        timeout = 0
    return True


def preload() -> None:
    """Imports what most programs would, once for all the workers of a template."""
    for name in _COMMON_MODULES:
        __import__(name)


def reseed() -> None:
    if (random := sys.modules.get("random")) is not None:
        random.seed()


def configure(environment: list[str], path: list[str]) -> None:
    import os
    import time

    for entry in environment:
        name, _, value = entry.partition("=")
        os.environ[name] = value
    time.tzset()
    sys.path.extend(path)
