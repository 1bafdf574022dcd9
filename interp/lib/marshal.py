"""Reads and writes plain data in CPython's marshal format. Code objects are refused."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any, BinaryIO

version = 4

_REMEMBERED = 0x80  # on a type code: later objects may refer to this one
_DIGIT_BITS = 15
_SINGLETONS: dict[str, object] = {"N": None, "F": False, "T": True, ".": ..., "S": StopIteration}
_COLLECTIONS: dict[type, str] = {tuple: "(", list: "[", set: "<", frozenset: ">"}
_END = object()


class _Writer:
    def __init__(self, format_version: int) -> None:
        self.out = bytearray()
        self.version = format_version
        self.seen: dict[int, tuple[int, object]] = {}  # holds each object, so that its id lasts

    def int32(self, number: int) -> None:
        self.out += number.to_bytes(4, "little", signed=True)

    def sized(self, data: bytes) -> None:
        self.int32(len(data))
        self.out += data

    def real(self, number: float) -> None:
        if self.version > 1:
            import _struct

            self.out += _struct.pack("<d", number)
        else:
            text = format(number, ".17g").encode()
            self.out += bytes([len(text)]) + text

    def write(self, value: Any) -> None:
        for code, singleton in _SINGLETONS.items():
            if value is singleton:
                self.out += code.encode()
                return
        if id(value) in self.seen:
            self.out += b"r"
            self.int32(self.seen[id(value)][0])
            return
        start = len(self.out)
        self.out.append(0)
        if self.version >= 3 and type(value) not in (int, float):
            self.seen[id(value)] = (len(self.seen), value)
            self.out[start] = _REMEMBERED
        code = self.contents(value)
        self.out[start] |= ord(code)

    def contents(self, value: Any) -> str:
        """Writes what follows the type code, and returns the code."""
        kind = type(value)
        if kind is int:
            return self.integer(value)
        if kind is float:
            self.real(value)
            return "g" if self.version > 1 else "f"
        if kind is complex:
            self.real(value.real)
            self.real(value.imag)
            return "y" if self.version > 1 else "x"
        if kind is str:
            self.sized(value.encode("utf-8", "surrogatepass"))
            return "u"
        if kind in _COLLECTIONS:
            self.items(value)
            return _COLLECTIONS[kind]
        if kind is dict:
            for key, item in value.items():
                self.write(key)
                self.write(item)
            self.out += b"0"
            return "{"
        try:
            self.sized(bytes(memoryview(value)))
        except TypeError:
            raise ValueError("unmarshallable object") from None
        return "s"

    def items(self, items: Collection[object]) -> None:
        self.int32(len(items))
        if isinstance(items, (set, frozenset)):  # equal sets give equal bytes
            items = sorted(items, key=lambda item: dumps(item, self.version))
        for item in items:
            self.write(item)

    def integer(self, number: int) -> str:
        if -(2**31) <= number < 2**31:
            self.int32(number)
            return "i"
        bits = format(abs(number), "b")
        ends = range(len(bits), 0, -_DIGIT_BITS)
        self.int32(len(ends) if number > 0 else -len(ends))
        for end in ends:
            self.out += int(bits[max(end - _DIGIT_BITS, 0) : end], 2).to_bytes(2, "little")
        return "l"


class _Reader:
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.read = read
        self.remembered: list[object] = []

    def take(self, size: int) -> bytes:
        data = self.read(size)
        if len(data) < size:
            raise EOFError("marshal data too short")
        if len(data) > size:
            raise ValueError(
                f"read() returned too much data: {size} bytes requested, {len(data)} returned"
            )
        return data

    def int32(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)

    def size(self, is_short: bool = False) -> int:
        size = self.take(1)[0] if is_short else self.int32()
        if size < 0:
            raise ValueError("bad marshal data (size out of range)")
        return size

    def real(self, is_binary: bool) -> float:
        if not is_binary:
            return float(self.take(self.size(is_short=True)))
        import _struct

        return float(_struct.unpack("<d", self.take(8))[0])

    def integer(self) -> int:
        count = self.int32()
        digits = [int.from_bytes(self.take(2), "little") for _ in range(abs(count))]
        if any(digit >> _DIGIT_BITS for digit in digits):
            raise ValueError("bad marshal data (digit out of range in long)")
        if digits and digits[-1] == 0:
            raise ValueError("bad marshal data (unnormalized long data)")
        number = int("0" + "".join(format(digit, "015b") for digit in reversed(digits)), 2)
        return -number if count < 0 else number

    def value(self, may_end: bool = False) -> Any:
        head = self.read(1)
        if not head:
            raise EOFError("EOF read where object expected")
        code = chr(head[0] & ~_REMEMBERED)
        if code in _SINGLETONS:
            return _SINGLETONS[code]
        if code == "0":
            if may_end:
                return _END
            raise TypeError("NULL object in marshal data for object")
        if code == "r":
            index = self.int32()
            if not 0 <= index < len(self.remembered) or self.remembered[index] is _END:
                raise ValueError("bad marshal data (invalid reference)")
            return self.remembered[index]
        # A list or a dict may hold itself, so it exists before its items are read.
        result: Any = [] if code == "[" else {} if code == "{" else _END
        index = len(self.remembered)
        if head[0] & _REMEMBERED:
            self.remembered.append(result)
        if code == "[":
            for _ in range(self.size()):
                result.append(self.value())
        elif code == "{":
            while (key := self.value(may_end=True)) is not _END:
                result[key] = self.value()
        else:
            result = self.contents(code)
        if head[0] & _REMEMBERED:
            self.remembered[index] = result
        return result

    def contents(self, code: str) -> object:
        if code == "i":
            return self.int32()
        if code == "I":
            return int.from_bytes(self.take(8), "little", signed=True)
        if code == "l":
            return self.integer()
        if code in "fg":
            return self.real(code == "g")
        if code in "xy":
            return complex(self.real(code == "y"), self.real(code == "y"))
        if code == "s":
            return self.take(self.size())
        if code in "utaAzZ":
            encoding = "utf-8" if code in "ut" else "latin-1"
            text = self.take(self.size(code in "zZ")).decode(encoding, "surrogatepass")
            return sys.intern(text) if code in "tAZ" else text
        if code in "()<>":
            items = [self.value() for _ in range(self.size(code == ")"))]
            return set(items) if code == "<" else frozenset(items) if code == ">" else tuple(items)
        if code == "c":
            raise ValueError("bad marshal data (code objects cannot be loaded in the jail)")
        raise ValueError("bad marshal data (unknown type code)")


def _read_value(read: Callable[[int], bytes]) -> Any:
    try:
        return _Reader(read).value()
    except RecursionError:
        raise ValueError("recursion limit exceeded") from None


def dumps(value: object, version: int = version, /) -> bytes:
    """Return the bytes that stand for the value."""
    writer = _Writer(version)
    try:
        writer.write(value)
    except RecursionError:
        raise ValueError("object too deeply nested to marshal") from None
    return bytes(writer.out)


def dump(value: object, file: BinaryIO, version: int = version, /) -> int:
    """Write the value to a binary file."""
    return file.write(dumps(value, version))


def loads(data: bytes, /) -> Any:
    """Return the first value in the bytes."""
    import _io

    return _read_value(_io.BytesIO(memoryview(data)).read)


def load(file: BinaryIO, /) -> Any:
    """Read one value from a binary file."""
    empty = file.read(0)
    if not isinstance(empty, bytes):
        raise TypeError(f"file.read() returned not bytes but {type(empty).__name__}")
    return _read_value(file.read)
