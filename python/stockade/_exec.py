"""Untrusted native programs."""

import io
from collections.abc import Sequence
from typing import Unpack

from stockade import _native
from stockade._caller import caller, in_thread
from stockade._errors import BY_STATUS, StockadeError
from stockade._options import PROGRAMS, ExecOptions, Path, bytes_of, check_names, sink_of
from stockade._result import Result, Usage


def exec(command: Sequence[Path], **options: Unpack[ExecOptions]) -> Result:
    """Runs a program and its arguments as `stockade exec` does. Raises only if it cannot start."""
    check_names(options, ExecOptions.__optional_keys__)
    program = _native.Program(
        command,
        options.get("memory"),
        options.get("cpu"),
        options.get("time"),
        options.get("output"),
        options.get("file_limit"),
        options.get("env"),
        options.get("allow_read", ()),
        options.get("allow_write", ()),
        options.get("cwd"),
        options.get("processes"),
        options.get("stack"),
    )
    stdout, stderr = io.BytesIO(), io.BytesIO()
    status, exit_code, signal, killed, message, usage = program.run(
        PROGRAMS,
        bytes_of(options.get("stdin") or b"", "stdin"),
        sink_of(options.get("stdout")) or stdout.write,
        sink_of(options.get("stderr")) or stderr.write,
        caller.stop,
    )
    return Result(
        status,
        error=None if message is None else BY_STATUS.get(status, StockadeError)(message),
        usage=Usage(*usage),
        killed=killed,
        exit_code=exit_code,
        signal=signal,
        stdout_bytes=stdout.getvalue(),
        stderr_bytes=stderr.getvalue(),
    )


async def exec_async(command: Sequence[Path], **options: Unpack[ExecOptions]) -> Result:
    """As `exec`. Cancelling the task kills the program."""
    return await in_thread(lambda: exec(command, **options))
