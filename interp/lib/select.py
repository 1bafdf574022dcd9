"""Lets `selectors` and `subprocess` be imported. A jail cannot wait on descriptors."""

from _refusal import refused

error = OSError


def select(*args: object) -> None:
    raise refused("select() is")
