"""Lets `subprocess` be imported. A jail cannot start a process."""

from _refusal import refused


def fork_exec(*args: object) -> None:
    raise refused("Subprocesses are")
