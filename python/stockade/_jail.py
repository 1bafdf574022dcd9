"""A jail: a confined worker process that answers call after call."""

import functools
import inspect
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack, cast

from stockade import _native
from stockade._actions import Action
from stockade._caller import caller, in_thread, is_on_event_loop
from stockade._errors import StockadeError
from stockade._files import Files
from stockade._guard import Function
from stockade._host import Host
from stockade._options import CallOptions, JailOptions, bytes_of, check_names, sink_of
from stockade._result import Result, Usage, result_of, value_of
from stockade._source import source_of
from stockade._workers import default_workers

if TYPE_CHECKING:
    from stockade._pool import Pool

Definition = TypeVar("Definition", bound=Callable[..., Any])
Inputs = Mapping[str, object] | None


class jail:
    """A place to run untrusted Python. Names and files last from call to call.

    `cpu` and `time` cover the jail's life; `cpu_per_call`, `time_per_call`, `output` and
    `max_calls` cover each call. Any thread may use a jail: calls take turns.
    """

    def __init__(self, *, pool: "Pool | None" = None, **options: Unpack[JailOptions]) -> None:
        check_names(options, JailOptions.__optional_keys__)
        self._settings = _native.Settings(
            options.get("memory"),
            options.get("cpu"),
            options.get("time"),
            options.get("cpu_per_call"),
            options.get("time_per_call"),
            options.get("output"),
            options.get("max_calls"),
            options.get("value_limit"),
            options.get("file_limit"),
            options.get("mounts"),
            options.get("env"),
            options.get("path", ()),
        )
        self._options = options
        self._is_streaming = options.get("stdout") is not None or options.get("stderr") is not None
        self._workers = default_workers() if pool is None else pool._workers
        self._host = Host(self)
        self._worker: _native.Jail | None = None
        self._is_closed = False
        self._opening = threading.Lock()
        # Opening may wait for a worker, which on an event loop is left to `async with`.
        if not is_on_event_loop():
            self._open()

    def execute(self, code: str, inputs: Inputs = None, **options: Unpack[CallOptions]) -> Any:
        """Binds `inputs`, runs `code`, and returns the value of its final expression, or raises."""
        return value_of(self._turn(code, inputs, options, False))

    def run(self, code: str, inputs: Inputs = None, **options: Unpack[CallOptions]) -> Result:
        """As `execute`, but gives a Result whatever the program did."""
        return result_of(self._turn(code, inputs, options, True))

    async def execute_async(
        self, code: str, inputs: Inputs = None, **options: Unpack[CallOptions]
    ) -> Any:
        """As `execute`. Cancelling the task ends the call, and the jail lives on."""
        return await in_thread(lambda: self.execute(code, inputs, **options))

    async def run_async(
        self, code: str, inputs: Inputs = None, **options: Unpack[CallOptions]
    ) -> Result:
        """As `run`. Cancelling the task ends the call, and the jail lives on."""
        return await in_thread(lambda: self.run(code, inputs, **options))

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Adds a host function, as `functions` does."""
        self.execute("", _host_functions({name: function}))

    def acquire(self, definition: Definition) -> Definition:
        """Defines a function or class in the jail, from its source, and returns a stand-in.

        The modules that it names are imported there. Its other global names are the jail's.
        """
        proxy = self.execute(source_of(definition))
        if isinstance(definition, type):
            return cast(Definition, proxy)

        def call(*arguments: object, **keywords: object) -> Any:
            return proxy(*arguments, **keywords)

        async def call_async(*arguments: object, **keywords: object) -> Any:
            return await in_thread(lambda: proxy(*arguments, **keywords))

        stand_in = call_async if inspect.iscoroutinefunction(definition) else call
        return cast(Definition, functools.wraps(definition)(stand_in))

    @property
    def files(self) -> Files:
        """The virtual tree: paths to bytes, both ways. It can still be read after `close`."""
        return Files(self._worker or self._open())

    @property
    def usage(self) -> Usage:
        """What the jail has spent over its life."""
        return Usage(*self._worker.usage()) if self._worker else Usage()

    @property
    def pid(self) -> int:
        """The worker's process id."""
        return (self._worker or self._open()).process_id()

    @property
    def alive(self) -> bool:
        """False once the jail is closed, or its worker is known to have died."""
        return not self._is_closed and (self._worker is None or self._worker.is_alive())

    def cancel(self) -> None:
        """Ends the running call, if any, with CallCancelledError. Safe from any thread."""
        if self._worker:
            self._worker.cancel()

    def close(self) -> None:
        """Ends any running call, and gives up the worker."""
        self._is_closed = True
        if self._worker:
            self._worker.close()
        self._host.clear()

    def __enter__(self) -> Self:
        if not self._worker:
            self._open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        try:
            await in_thread(self._open)
        except BaseException:
            self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _native.Jail:
        with self._opening:
            if self._worker:
                return self._worker
            self._check_not_closed()
            worker = self._workers.jail(self._settings, caller.stop)
            try:
                self._furnish(worker)
                self._worker = worker
                self._check_not_closed()
            except BaseException:
                worker.close()
                raise
            return worker

    def _furnish(self, worker: _native.Jail) -> None:
        if files := self._options.pop("files", None):
            Files(worker).update(cast(Mapping[str, bytes], files))
        functions, stdin = self._options.get("functions"), self._options.pop("stdin", None)
        if functions or stdin is not None:
            names, options = _host_functions(functions or {}), self._call_options({"stdin": stdin})
            value_of(worker.run(self._host, "", names, options, caller.stop, False))

    def _check_not_closed(self) -> None:
        if self._is_closed:
            raise StockadeError("the jail is closed")

    def _turn(
        self, code: str, inputs: Inputs, options: CallOptions, wants_text: bool
    ) -> _native.Turn:
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        self._check_not_closed()
        return (self._worker or self._open()).run(
            self._host,
            code,
            None if inputs is None else _named(inputs),
            self._call_options(options) if options or self._is_streaming else None,
            caller.stop,
            wants_text,
        )

    def _operate(self, action: Action, number: int, operands: tuple[object, ...]) -> Any:
        assert self._worker
        options = self._call_options({}) if self._is_streaming else None
        turn = self._worker.operate(self._host, action, number, operands, options, caller.stop)
        return value_of(turn)

    def _release(self, number: int) -> None:
        if self._worker:
            self._worker.release(number)

    def _call_options(self, options: CallOptions) -> _native.Options:
        check_names(options, CallOptions.__optional_keys__)
        stdin = options.get("stdin")
        return _native.Options(
            options.get("cpu"),
            options.get("time"),
            options.get("output"),
            options.get("max_calls"),
            None if stdin is None else bytes_of(stdin, "stdin"),
            sink_of(options.get("stdout", self._options.get("stdout"))),
            sink_of(options.get("stderr", self._options.get("stderr"))),
        )


def _named(values: Mapping[str, object]) -> dict[str, object]:
    named = dict(values)
    for name in named:
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"{name!r} cannot be a name in a program")
    return named


def _host_functions(functions: Mapping[str, Callable[..., Any]]) -> dict[str, object]:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"the host function {name!r} is a {type(function).__name__} object")
    return _named({name: Function(name, function) for name, function in functions.items()})
