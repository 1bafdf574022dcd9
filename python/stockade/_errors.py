"""The ways in which a call fails."""

import builtins
import functools
from typing import Any

from stockade._native import safe_text


class StockadeError(Exception):
    """The base of this package's errors. One that ended a call carries its output so far."""

    def __init__(self, message: str = "") -> None:
        Exception.__init__(self, message)
        self.type = type(self).__name__
        self.message = message
        self.traceback = ""
        self.stdout = ""
        self.stderr = ""

    def __str__(self) -> str:
        # The jail may have chosen the words, and they may be on their way to a terminal.
        return safe_text(self.message)


class JailError(StockadeError):
    """Code touched an object that it has no right to."""


class LimitError(StockadeError):
    """A limit ran out. A program cannot fake this by raising an exception."""


class MemoryLimitError(LimitError, MemoryError):
    """The memory limit refused an allocation, and the program did not recover."""


class CPULimitError(LimitError):
    """The CPU time ran out."""


class TimeLimitError(LimitError):
    """The real time ran out."""


class OutputLimitError(LimitError):
    """The program printed too much, or its value is too large."""


class CallLimitError(LimitError):
    """The program called the host more than `max_calls` times."""


class CallCancelledError(StockadeError):
    """`cancel` or `close` ended the call."""


class CrashedError(StockadeError):
    """The worker is dead, and so is its jail; or a native program died of a signal."""


class StartError(StockadeError):
    """A jail or a native program could not be started."""


class PoolExhaustedError(StartError, TimeoutError):
    """No worker came free within the pool's `wait`."""


class GuestError(StockadeError):
    """The program's own exception. It is also an instance of its builtin base, if that is safe."""

    base = "Exception"

    def __str__(self) -> str:
        return safe_text(f"{self.type}: {self.message}" if self.message else self.type)

    def __reduce__(self) -> tuple[Any, ...]:
        return guest_error, (self.base, self.message), self.__dict__


# Catching one of these would change the host's control flow, or needs fields that we lack.
_NOT_ORDINARY = (StopIteration, StopAsyncIteration, BaseExceptionGroup)


@functools.cache
def _guest_class(base: type[Exception]) -> type[GuestError]:
    fields = {"base": base.__name__, "__module__": "stockade"}
    return type("GuestError", (GuestError, base), fields)


def guest_error(base_name: str, message: str) -> GuestError:
    base = JailError if base_name == "JailError" else vars(builtins).get(base_name)
    is_error = isinstance(base, type) and issubclass(base, Exception) and base is not Exception
    if base is None or not is_error or issubclass(base, _NOT_ORDINARY):
        return GuestError(message)
    error = _guest_class(base)(message)
    if isinstance(error, SyntaxError):
        error.msg = safe_text(message)  # tracebacks show this, not str()
    return error


BY_STATUS: dict[str, type[StockadeError]] = {
    "memory": MemoryLimitError,
    "cpu": CPULimitError,
    "wall": TimeLimitError,
    "output": OutputLimitError,
    "calls": CallLimitError,
    "cancelled": CallCancelledError,
    "crashed": CrashedError,
}
