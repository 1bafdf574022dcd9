"""The worker's program, and the pool of the jails that name none."""

import functools
import os

from stockade import _native
from stockade._options import PROGRAMS

WORKER = os.path.join(PROGRAMS, "stockade-python")


@functools.cache
def default_workers() -> _native.Pool:
    return _native.Pool(WORKER, None, None, None, 1)
