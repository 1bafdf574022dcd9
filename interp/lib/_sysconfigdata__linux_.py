"""What `sysconfig` reports about this build, under the name that python.org's library looks for."""

from _sysconfigdata__ import build_time_vars

__all__ = ["build_time_vars"]
