"""The error for an operation that a jail cannot perform."""

from errno import ENOSYS


def refused(what: str) -> OSError:
    return OSError(ENOSYS, f"{what} not available in the jail")
