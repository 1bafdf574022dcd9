"""How a call ended."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from stockade import _native
from stockade._errors import BY_STATUS, StockadeError, guest_error

Status: TypeAlias = Literal[
    "ok", "error", "memory", "cpu", "wall", "output", "calls", "cancelled", "crashed"
]


class Usage(NamedTuple):
    """What was spent. The peak is that of the jail's whole life."""

    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    peak_memory_bytes: int = 0
    host_calls: int = 0


@dataclass(eq=False)
class Result:
    """The outcome of a call or of a native program, good or bad. It can be pickled."""

    status: Status | None  # None if a job of `map` could not start
    value: Any = field(default=None, repr=False)  # its repr may be endless; `text` is bounded
    text: str = ""
    error: StockadeError | None = None
    usage: Usage = Usage()
    killed: bool = False
    exit_code: int | None = None  # of a native program, as is `signal`
    signal: int | None = None
    stdout_bytes: bytes = field(default=b"", repr=False)
    stderr_bytes: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        if self.error is not None:
            self.error.stdout, self.error.stderr = self.stdout, self.stderr

    @cached_property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @cached_property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def check(self) -> Self:
        """Raises unless the status is "ok"."""
        if self.status != "ok":
            raise self.error or StockadeError(f"the program's exit code was {self.exit_code}")
        return self


def result_of(turn: _native.Turn) -> Result:
    status: Status = "ok"
    error: StockadeError | None = None
    if failure := turn.failure:
        status, type_name, base, message, traceback = failure
        if status == "error":
            error = guest_error(base, message)
            error.type = type_name
        else:
            error = BY_STATUS[status](message)
        error.traceback = traceback
        if traceback:
            error.add_note("In the jail:\n" + _native.safe_text(traceback.rstrip()))
    return Result(
        status,
        turn.value,
        turn.text,
        error,
        Usage(*turn.usage),
        turn.killed,
        stdout_bytes=turn.stdout,
        stderr_bytes=turn.stderr,
    )


def value_of(turn: _native.Turn) -> Any:
    return turn.value if turn.failure is None else result_of(turn).check()
