"""What `from ctypes import ...` can give without native code: C's number types, and sizeof.

Packages such as sympy use these only to learn the width of a long. `import ctypes` still fails, so
code that probes for the whole module takes its other path.
"""

import _imp
import _struct


class _Number:
    _type_: str

    def __init__(self, value: float = 0) -> None:
        self.value = value

    @property
    def value(self) -> float:
        return self._value

    @value.setter
    def value(self, value: float) -> None:
        code = self._type_
        if code in "fd?":
            stored = _struct.pack(code, value)
        else:
            stored = _struct.pack(code.upper(), value % 256 ** sizeof(self))
        self._value: float = _struct.unpack(code, stored)[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!r})"


def sizeof(kind: _Number | type[_Number]) -> int:
    if not isinstance(kind, _Number) and not (isinstance(kind, type) and issubclass(kind, _Number)):
        raise TypeError("this type has no size")
    return _struct.calcsize(kind._type_)


def _define(code: str, name: str, *aliases: str) -> None:
    kind = type(f"c_{name}", (_Number,), {"_type_": code, "__module__": "ctypes"})
    globals().update({f"c_{each}": kind for each in (name, *aliases)})


_define("?", "bool")
_define("b", "byte", "int8")
_define("B", "ubyte", "uint8")
_define("h", "short", "int16")
_define("H", "ushort", "uint16")
_define("i", "int", "int32")
_define("I", "uint", "uint32")
_define("l", "long", "int64", "longlong", "ssize_t")
_define("L", "ulong", "uint64", "ulonglong", "size_t")
_define("f", "float")
_define("d", "double")


def __getattr__(name: str) -> object:
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    text = _imp._describe_missing_module("ctypes")  # type: ignore[attr-defined]
    raise ModuleNotFoundError(text, name="ctypes")
