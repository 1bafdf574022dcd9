"""Runs untrusted Python, and native programs, under hard limits.

>>> import stockade
>>> stockade.run("x * 2", inputs={"x": 21}, memory="64M", cpu=1).value
42
"""

from stockade._errors import (
    CallCancelledError,
    CallLimitError,
    CPULimitError,
    CrashedError,
    GuestError,
    JailError,
    LimitError,
    MemoryLimitError,
    OutputLimitError,
    PoolExhaustedError,
    StartError,
    StockadeError,
    TimeLimitError,
)
from stockade._exec import exec, exec_async
from stockade._guard import guard, unwrap
from stockade._jail import jail
from stockade._jobs import Job, map, run, run_async
from stockade._native import VERSION as __version__
from stockade._options import CallOptions, ExecOptions, JailOptions
from stockade._pool import Pool
from stockade._proxy import Proxy
from stockade._result import Result, Usage

__all__ = [
    "CPULimitError",
    "CallCancelledError",
    "CallLimitError",
    "CallOptions",
    "CrashedError",
    "ExecOptions",
    "GuestError",
    "JailError",
    "JailOptions",
    "Job",
    "LimitError",
    "MemoryLimitError",
    "OutputLimitError",
    "Pool",
    "PoolExhaustedError",
    "Proxy",
    "Result",
    "StartError",
    "StockadeError",
    "TimeLimitError",
    "Usage",
    "__version__",
    "exec",
    "exec_async",
    "guard",
    "jail",
    "map",
    "run",
    "run_async",
    "unwrap",
]
