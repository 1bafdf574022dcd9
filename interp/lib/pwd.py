"""The user database of a jail, which has one user, at home in /tmp."""

import os as _os
from collections import namedtuple as _namedtuple

struct_passwd = _namedtuple(
    "struct_passwd", ["pw_name", "pw_passwd", "pw_uid", "pw_gid", "pw_gecos", "pw_dir", "pw_shell"]
)

_USER = struct_passwd("jail", "x", _os.getuid(), _os.getgid(), "", "/tmp", "/bin/false")


def getpwall() -> list[struct_passwd]:
    return [_USER]


def getpwuid(uid: int, /) -> struct_passwd:
    if uid != _USER.pw_uid:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _USER


def getpwnam(name: str, /) -> struct_passwd:
    if name != _USER.pw_name:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _USER
