"""bytearray and memoryview."""


def show(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__, ascii(str(error)))


ends = (None, -4, 0, 2, 5, 99)
for key in [slice(a, b, c) for a in ends for b in ends for c in (1, 2, -1, -3)]:
    for value in (b"", b"x", b"xyz", b"x" * 12):
        array, model = bytearray(range(9)), list(range(9))
        if key.step == 1 or len(value) == len(model[key]):
            array[key] = model[key] = value
        else:
            del array[key], model[key]
        assert list(array) == model
    assert memoryview(bytes(range(9)))[key].tolist() == list(range(9))[key]

queue, taken = bytearray(), bytearray()
for i in range(5000):
    queue += b"%d," % i
    taken += queue[:3]
    del queue[:3]
print(taken + queue == b"".join(b"%d," % i for i in range(5000)))

array = bytearray(b"abcdef")
array[1:3] = array
array *= 2
array.insert(-1, 33)
array.reverse()
array.remove(33)
print(array, array.pop(0), array.hex(":", 4), bytes.fromhex("61 62").hex("-", -1))

with memoryview(array) as view:
    show(lambda: array.append(1))
    show(array.clear)
    view[1:5] = view[0:4]
    view[::-7] = b"123"
array.append(46)
show(lambda: view[0])
print(array)


def peek(source):
    return memoryview(source)[1:][0]


for _ in range(3):  # views that are garbage do not hold the array
    array.append(peek(array))
print(len(array))

grid = memoryview(bytearray(range(24))).cast("H", (3, 4))
grid[1, 2] = 7
print(grid.tolist(), grid.shape, grid.strides, grid[::-2].tobytes("F").hex(), grid.f_contiguous)
print(memoryview(b"ab") == b"ab", hash(memoryview(b"abc")[::2]) == hash(b"ac"), list(grid.cast("b"))[:3])


class Releasing:
    def __index__(self):
        victim.release()
        array.clear()
        return 1


victim = memoryview(array)
for action in (
    lambda: victim[Releasing()], lambda: grid[0], lambda: grid[3, 0], lambda: grid.cast("I"),
    lambda: grid.__setitem__((0, 0), 65536), lambda: grid.__setitem__((0, 0), 1.0), lambda: hash(grid),
    lambda: memoryview(b"abc").cast("H"), lambda: memoryview(b"abc").cast("B", [2, 2]),
    lambda: memoryview(b"a").__setitem__(0, 1), lambda: memoryview("a"), lambda: bytes(-1),
    lambda: bytes("a"), lambda: bytes([256]), lambda: bytearray([256]), lambda: bytes(1.5),
    lambda: bytes(1, "ascii"), lambda: bytes.fromhex("6x"), lambda: b"a" + "a", lambda: "a" * 1.5,
    lambda: b"abc".translate(bytes.maketrans(b"a", b"A"), b"c"),
):
    show(action)
