"""Pools of workers."""

from typing import Self, Unpack

from stockade import _native
from stockade._caller import in_thread
from stockade._jail import jail
from stockade._options import JailOptions, Seconds
from stockade._workers import WORKER


class Pool:
    """Workers forked ahead of need. Safe from any thread, and starts afresh after a fork.

    At most `max_workers` jails are open at once; another waits up to `wait` seconds (None is for
    ever) and then raises PoolExhaustedError. `ready_workers` are kept forked ahead.
    `jails_per_worker` above 1 reuses a worker. That is faster, but a program that broke the
    interpreter could then reach later jails.
    """

    def __init__(
        self,
        max_workers: int | None = None,
        *,
        wait: Seconds | None = None,
        ready_workers: int | None = None,
        jails_per_worker: int = 1,
    ) -> None:
        self._workers = _native.Pool(WORKER, max_workers, wait, ready_workers, jails_per_worker)

    def jail(self, **options: Unpack[JailOptions]) -> jail:
        return jail(pool=self, **options)

    @property
    def open_jails(self) -> int:
        return self._workers.counts()[0]

    @property
    def ready_workers(self) -> int:
        return self._workers.counts()[1]

    def close(self) -> None:
        """Ends the idle workers and makes no more. Open jails go on."""
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await in_thread(self.close)
