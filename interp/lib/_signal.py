"""Lets `signal` be imported. Handlers are remembered, but only raise_signal() calls them."""

import sys as _sys

from _refusal import refused as _refused

SIG_DFL = 0
SIG_IGN = 1
NSIG = 65

SIGHUP = 1
SIGINT = 2
SIGQUIT = 3
SIGABRT = 6
SIGKILL = 9
SIGUSR1 = 10
SIGSEGV = 11
SIGUSR2 = 12
SIGPIPE = 13
SIGALRM = 14
SIGTERM = 15
SIGCHLD = 17
SIGCONT = 18
SIGSTOP = 19


def default_int_handler(signalnum: int, frame: object, /) -> None:
    raise KeyboardInterrupt


_handlers: dict[int, object] = {SIGINT: default_int_handler}


def getsignal(signalnum: int, /) -> object:
    if not 0 < signalnum < NSIG:
        raise ValueError("signal number out of range")
    return _handlers.get(signalnum, SIG_DFL)


def signal(signalnum: int, handler: object, /) -> object:
    previous = getsignal(signalnum)
    if not callable(handler) and handler not in (SIG_DFL, SIG_IGN):
        raise TypeError(
            "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"
        )
    _handlers[signalnum] = handler
    return previous


def raise_signal(signalnum: int, /) -> None:
    handler = getsignal(signalnum)
    if callable(handler):
        handler(signalnum, _sys._getframe(1))
    elif handler == SIG_DFL:
        raise _refused("Signals are")


def alarm(seconds: int, /) -> int:
    if seconds:
        raise _refused("Signals are")
    return 0
