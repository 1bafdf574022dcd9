from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from stockade._host import Host
from stockade._options import Mounts, Path, Seconds, Size
from stockade._result import Status

_Sink: TypeAlias = Callable[[bytes], object]
_Usage: TypeAlias = tuple[float, float, int, int]

VERSION: str

def safe_text(text: str, /) -> str: ...

class Stop:
    def request(self) -> None: ...

class Pending:
    def __init__(self, ticket: int, /) -> None: ...

class Reply:
    def send(self, host: Host, produce: Callable[[], object], /) -> None: ...

class Settings:
    def __init__(
        self,
        memory: Size | None,
        cpu: Seconds | None,
        time: Seconds | None,
        cpu_per_call: Seconds | None,
        time_per_call: Seconds | None,
        output: Size | None,
        max_calls: int | None,
        value_limit: Size | None,
        file_limit: Size | None,
        mounts: Mounts | None,
        env: Mapping[str, str] | None,
        path: Iterable[str],
        /,
    ) -> None: ...

class Options:
    def __init__(
        self,
        cpu: Seconds | None,
        time: Seconds | None,
        output: Size | None,
        max_calls: int | None,
        stdin: bytes | None,
        stdout: _Sink | None,
        stderr: _Sink | None,
        /,
    ) -> None: ...

class Turn:
    value: Any
    failure: tuple[Status, str, str, str, str] | None  # status, type, base, message, traceback
    text: str
    stdout: bytes
    stderr: bytes
    usage: _Usage
    killed: bool

class Jail:
    def run(
        self,
        host: Host,
        code: str,
        inputs: dict[str, object] | None,
        options: Options | None,
        stop: Stop | None,
        wants_text: bool,
        /,
    ) -> Turn: ...
    def operate(
        self,
        host: Host,
        action: int,
        number: int,
        operands: tuple[object, ...],
        options: Options | None,
        stop: Stop | None,
        /,
    ) -> Turn: ...
    def release(self, number: int, /) -> None: ...
    def cancel(self) -> None: ...
    def close(self) -> None: ...
    def is_alive(self) -> bool: ...
    def process_id(self) -> int: ...
    def usage(self) -> _Usage: ...
    def read_file(self, path: bytes, /) -> bytes: ...
    def write_file(self, path: bytes, content: bytes, /) -> None: ...
    def remove_file(self, path: bytes, /) -> None: ...
    def list_files(self) -> list[bytes]: ...

class Pool:
    def __init__(
        self,
        worker: Path,
        max_workers: int | None,
        wait: Seconds | None,
        ready_workers: int | None,
        jails_per_worker: int,
        /,
    ) -> None: ...
    def jail(self, settings: Settings, stop: Stop | None, /) -> Jail: ...
    def close(self) -> None: ...
    def counts(self) -> tuple[int, int]: ...

class Program:
    def __init__(
        self,
        command: Iterable[Path],
        memory: Size | None,
        cpu: Seconds | None,
        time: Seconds | None,
        output: Size | None,
        file_limit: Size | None,
        env: Mapping[str, str] | None,
        allow_read: Iterable[Path],
        allow_write: Iterable[Path],
        cwd: Path | None,
        processes: int | None,
        stack: Size | None,
        /,
    ) -> None: ...
    def run(
        self, folder: Path, stdin: bytes, stdout: _Sink, stderr: _Sink, stop: Stop | None, /
    ) -> tuple[Status, int, int | None, bool, str | None, _Usage]: ...
