"""struct and array, with the errors."""
import struct
from array import array


def rebuilt(value, protocol=5):
    make, arguments, *_ = value.__reduce_ex__(protocol)
    return arguments, make(*arguments)


def show(*expressions):
    for expression in expressions:
        try:
            print(expression, "->", repr(eval(expression)))
        except Exception as error:
            print(expression, "raises", type(error).__name__, error)


for code in ("b", "B", "h", "I", ">H", "<l", "!q", "Q"):
    show(*(f"struct.pack({code!r}, {n})" for n in (-1, 128, 2**31, 2**63, 1.0)))
show(*(f"struct.unpack('>e', struct.pack('>e', {x}))" for x in (0.1, -6e-8, 2e-8, 65519.0, 65520.0, "1e999")))
show("struct.pack('>f', 1e39)", "struct.calcsize('bq0i')", "struct.pack('2x3s4p?c', b'a', b'bcdef', [], b'z')")
show("struct.unpack('2p', b'\\5a')", "struct.pack('3')", "struct.calcsize('9' * 30 + 'b')")
show("struct.unpack_from('<h', b'abcd', -2)", "struct.unpack_from('i', b'ab', 1)", "struct.pack('ii', 1)")
show("list(struct.iter_unpack('>h', b'abcd'))", "struct.pack_into('b', b'a', 0, 1)", "struct.pack('>n', 1)")

a = array("h", range(10))
a[1:3] = array("h", [-1])
del a[::-3]
a.insert(-1, 300)
a += a
a[::5] = array("h", [7, 8, 9])
print(a, a.pop(0), a.index(300), a.count(7), a[::-2] * 2, memoryview(a).format, a < array("d", [0.5]))
print([rebuilt(array("u", "añ😀"), protocol) for protocol in (0, 5)])
view = memoryview(a)
show("a.append(1)", "a[99]", "a['']", "a + []", "array('B', [256])", "array('x')", "array('i', b'1')")
view.release()


class Shrinks:
    def __index__(self):
        del a[:]
        return 0


show("a.__setitem__(slice(Shrinks(), 5), array('h', [1]))", "a", "array('f', [0.1]).tolist()")
