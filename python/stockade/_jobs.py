"""Programs that run once, each in a jail of its own."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, as_completed
from typing import TYPE_CHECKING, Any, Unpack, overload

from stockade._caller import in_thread, on_behalf
from stockade._errors import StartError, StockadeError
from stockade._exec import exec
from stockade._jail import Inputs, jail
from stockade._native import Stop
from stockade._options import ExecOptions, JailOptions, Path, check_names
from stockade._pool import Pool
from stockade._result import Result

if TYPE_CHECKING:
    from concurrent.futures import Executor


def run(
    code: str, inputs: Inputs = None, *, pool: Pool | None = None, **options: Unpack[JailOptions]
) -> Result:
    """Runs `code` in a new jail, which takes the options of `jail`. Raises if it fails."""
    with jail(pool=pool, **options) as fresh:
        return fresh.run(code, inputs).check()


async def run_async(
    code: str, inputs: Inputs = None, *, pool: Pool | None = None, **options: Unpack[JailOptions]
) -> Result:
    """As `run`. Cancelling the task ends the program."""
    return await in_thread(lambda: run(code, inputs, pool=pool, **options))


class Job:
    """The arguments of `run` (source text) or `exec` (a command), to use later or elsewhere.

    Calling it gives a Result, whatever happens. It can be pickled if its arguments can.
    """

    @overload
    def __init__(
        self, program: str, inputs: Inputs = None, **options: Unpack[JailOptions]
    ) -> None: ...
    @overload
    def __init__(self, program: Sequence[Path], **options: Unpack[ExecOptions]) -> None: ...
    def __init__(self, program: Any, inputs: Inputs = None, **options: Any) -> None:
        is_source = isinstance(program, str)
        if not is_source and not isinstance(program, list | tuple):
            raise TypeError(f"a job is source text or a command, not {type(program).__name__}")
        if not is_source and inputs is not None:
            raise TypeError("a command takes stdin, not inputs")
        check_names(options, (JailOptions if is_source else ExecOptions).__optional_keys__)
        self.program, self.inputs, self.options = program, inputs, options

    def __call__(self, pool: Pool | None = None) -> Result:
        try:
            if not isinstance(self.program, str):
                return exec(self.program, **self.options)
            with jail(pool=pool, **self.options) as fresh:
                return fresh.run(self.program, self.inputs)
        except StockadeError as error:
            return Result(None, error=error)
        except OSError as error:
            return Result(None, error=StartError(str(error)))

    def __repr__(self) -> str:
        return f"Job({self.program!r})"


def map(
    jobs: Iterable[Job | str | Mapping[str, Any]],
    *,
    progress: bool = False,
    workers: int | None = None,
    pool: Pool | None = None,
    executor: "Executor | Any" = None,
) -> list[Result]:
    """Runs every job, and gives the Results in order, failures among them.

    A job is a Job, source text, or a dict of the arguments of `run`. They run `workers` at a time,
    which is one for each core unless set; or on `executor`, a Dask client or any Executor.
    """
    from concurrent.futures import ThreadPoolExecutor

    work = [_job_of(job) for job in jobs]
    if executor is not None:
        if workers is not None or pool is not None:
            raise TypeError("workers and pool do not apply to an executor")
        if hasattr(executor, "get_executor"):
            # Dask would otherwise run equal jobs once.
            executor = executor.get_executor(pure=False)
        return _gather(work, lambda job: executor.submit(Job.__call__, job), progress)
    stop = Stop()
    with ThreadPoolExecutor(
        len(os.sched_getaffinity(0)) if workers is None else workers
    ) as threads:
        try:
            return _gather(
                work, lambda job: threads.submit(on_behalf, stop, None, lambda: job(pool)), progress
            )
        finally:
            stop.request()


def _job_of(given: Job | str | Mapping[str, Any]) -> Job:
    if isinstance(given, Mapping):
        if "code" not in given:
            raise TypeError("a job that is a dict needs the key 'code'")
        return Job(given["code"], **{name: given[name] for name in given if name != "code"})
    return given if isinstance(given, Job) else Job(given)


def _gather(
    jobs: list[Job], submit: Callable[[Job], "Future[Result]"], progress: bool
) -> list[Result]:
    futures: list[Future[Result]] = []
    try:
        futures.extend(submit(job) for job in jobs)
        with contextlib.ExitStack() as stack:
            finished: Iterable[Future[Result]] = as_completed(futures)
            if progress:
                from tqdm.auto import tqdm

                finished = stack.enter_context(tqdm(finished, total=len(jobs), unit="job"))
            for future in finished:
                future.result()  # a mistake in the options is raised at once
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
