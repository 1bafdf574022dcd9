"""asyncio's default event loop, for a jail: it has timers, and no sockets, processes or threads."""

from __future__ import annotations

import signal
import time
from asyncio import base_events, events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Future
    from collections.abc import Callable
    from typing import Any

__all__ = ("DefaultEventLoopPolicy", "SelectorEventLoop")


class _Sleeper:
    """Stands where the selector would: what there is to wait for is the next timer."""

    # Or an answer from the host. This says whether it did the waiting.
    wait_for_host: Callable[[float | None], bool] | None = None

    def select(self, timeout: float | None) -> list[object]:
        if self.wait_for_host is not None and self.wait_for_host(timeout):
            return []
        if timeout is None:
            raise RuntimeError(
                "deadlock: every task is waiting, and nothing in the jail could wake one"
            )
        if timeout > 0:
            time.sleep(timeout)
        return []


class SelectorEventLoop(base_events.BaseEventLoop):
    def __init__(self, selector: Any = None) -> None:
        super().__init__()
        self._selector = selector or _Sleeper()
        self._signals: set[int] = set()

    def _process_events(self, event_list: object) -> None:
        """There are no descriptors to be ready."""

    def _write_to_self(self) -> None:
        """No other thread can call while the loop sleeps, so it never needs waking."""

    def run_in_executor(  # type: ignore[override]
        self, executor: Any, func: Any, *args: Any
    ) -> Future[Any]:
        """Without an executor of the program's own, the loop calls `func` in its next turn."""
        if executor is not None:
            return super().run_in_executor(executor, func, *args)
        future = self.create_future()
        self.call_soon(self._call_as_if_in_thread, future, func, args)
        return future

    def _call_as_if_in_thread(
        self, future: Future[Any], func: Callable[..., Any], args: tuple[Any, ...]
    ) -> None:
        if future.cancelled():
            return
        events._set_running_loop(None)
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        finally:
            events._set_running_loop(self)

    def add_signal_handler(  # type: ignore[override]
        self, sig: int, callback: Any, *args: Any
    ) -> None:
        signal.signal(sig, lambda *_: self.call_soon(callback, *args))
        self._signals.add(sig)

    def remove_signal_handler(self, sig: int) -> bool:
        if sig not in self._signals:
            return False
        self._signals.remove(sig)
        signal.signal(sig, signal.default_int_handler if sig == signal.SIGINT else signal.SIG_DFL)
        return True

    def close(self) -> None:
        super().close()
        for sig in list(self._signals):
            self.remove_signal_handler(sig)


class DefaultEventLoopPolicy(events.BaseDefaultEventLoopPolicy):
    _loop_factory = SelectorEventLoop
