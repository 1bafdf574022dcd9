"""Every protocol writes the bytes that CPython writes, and reads them back."""

import collections
import io
import pickle
import zlib


class Point:
    def __init__(self, x):
        self.x = x

    def __eq__(self, other):
        return self.x == other.x


shared = [1.5, None, True]
values = [
    [0, 255, 256, 65536, -1, 2**31, -(2**63), 10**40],
    ["", "é\n\\", "λ\U0001f600", b"\x00\xff", bytearray(b"ab")],
    (shared, shared, (), (1,), (1, 2, 3, 4)),
    [{1, 2}, frozenset({3}), Point(7), collections.deque([1]), type(None)],
    [list(range(2001)), dict.fromkeys(range(1000)), "x" * 70_000, list(range(30_000))],
]
for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
    file = io.BytesIO()
    for value in values:
        pickle.dump(value, file, protocol)
    reader = io.BufferedReader(io.BytesIO(file.getvalue() + b"rest"))
    same = [pickle.load(reader) for _ in values] == values
    print(protocol, zlib.crc32(file.getvalue()), same, reader.read())

cycle = ([],)
cycle[0].append(cycle)
copy = pickle.loads(pickle.dumps(cycle))
print(copy[0][0] is copy)

buffers = []
data = pickle.dumps(pickle.PickleBuffer(b"abc"), 5, buffer_callback=buffers.append)
print(data, bytes(pickle.loads(data, buffers=buffers)))

for data in [b"", b"K", b"0.", b"(a.", b"t.", b"h\x05.", b"\xff", b"\x80\x09", b"}(K\x01u."]:
    try:
        pickle.loads(data)
    except (pickle.UnpicklingError, EOFError, ValueError) as error:
        print(type(error).__name__, error)
