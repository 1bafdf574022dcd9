"""The options that several calls share. docs/python.md explains each."""

import codecs
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from stockade._native import safe_text

PROGRAMS = os.path.join(os.path.dirname(__file__), "bin")

Size: TypeAlias = int | str
Seconds: TypeAlias = float | str
Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = str | bytes | bytearray | memoryview
Mounts: TypeAlias = Mapping[str, Path | tuple[Path, Literal["ro", "rw", "overlay"]]]


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


Stream: TypeAlias = Callable[[str], object] | Writable


class _Common(TypedDict, total=False):
    cpu: Seconds | None
    time: Seconds | None
    output: Size | None
    stdin: Data | None
    stdout: Stream | None
    stderr: Stream | None


class CallOptions(_Common, total=False):
    """What one call into a jail takes."""

    max_calls: int | None


class _Confined(_Common, total=False):
    memory: Size | None
    file_limit: Size | None
    env: Mapping[str, str] | None


class JailOptions(_Confined, total=False):
    """What a jail takes."""

    cpu_per_call: Seconds | None
    time_per_call: Seconds | None
    max_calls: int | None
    value_limit: Size | None
    functions: Mapping[str, Callable[..., Any]] | None
    mounts: Mounts | None
    files: Mapping[str, Data] | None
    path: Iterable[str]


class ExecOptions(_Confined, total=False):
    """What a native program takes."""

    allow_read: Iterable[Path]
    allow_write: Iterable[Path]
    cwd: Path | None
    processes: int | None
    stack: Size | None


def check_names(options: Mapping[str, object], known: frozenset[str]) -> None:
    if not known.issuperset(options):
        unknown = min(options.keys() - known)
        raise TypeError(f"unknown option {unknown!r}; the options are {', '.join(sorted(known))}")


def bytes_of(data: Data, what: str) -> bytes:
    if isinstance(data, str):
        return data.encode()
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    raise TypeError(f"{what} must be str or bytes, not {type(data).__name__}")


def sink_of(stream: Stream | None) -> Callable[[bytes], object] | None:
    """Turns pieces of UTF-8, which may end inside a character, into text for `stream`."""
    if stream is None:
        return None
    write = getattr(stream, "write", stream)
    if not callable(write):
        raise TypeError(f"output goes to a function or a text file, not {type(stream).__name__}")
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    make_safe = _is_terminal(stream)

    def sink(piece: bytes) -> None:
        if text := decode(piece):
            write(safe_text(text) if make_safe else text)

    return sink


def _is_terminal(stream: Stream) -> bool:
    isatty = getattr(getattr(stream, "__self__", stream), "isatty", None)
    return isatty is not None and bool(isatty())
