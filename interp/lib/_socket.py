"""Lets `socket` and `asyncio` be imported. A jail has no network."""

from _refusal import refused as _refused

AF_UNSPEC = 0
AF_INET = 2
AF_INET6 = 10
SOCK_STREAM = 1
SOCK_DGRAM = 2
SOCK_RAW = 3
SOL_SOCKET = 1
SO_REUSEADDR = 2
SO_KEEPALIVE = 9
IPPROTO_TCP = 6
IPPROTO_UDP = 17
AI_PASSIVE = 1
SHUT_RD = 0
SHUT_WR = 1
SHUT_RDWR = 2

error = OSError
timeout = TimeoutError
has_ipv6 = False


class gaierror(OSError):
    __module__ = "socket"


class herror(OSError):
    __module__ = "socket"


def _refuse(*args: object, **kwargs: object) -> None:
    raise _refused("Sockets are")


class socket:
    __slots__ = ()
    __init__ = _refuse


SocketType = socket
getaddrinfo = getnameinfo = gethostbyname = gethostbyname_ex = gethostbyaddr = socketpair = _refuse

_default_timeout: float | None = None


def gethostname() -> str:
    return "jail"


def getdefaulttimeout() -> float | None:
    return _default_timeout


def setdefaulttimeout(seconds: float | None) -> None:
    global _default_timeout
    _default_timeout = None if seconds is None else float(seconds)
