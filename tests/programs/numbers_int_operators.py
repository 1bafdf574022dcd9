"""Every operator on every pair of ints near the edges of a tagged word, one limb and two limbs."""
import operator

EDGES = [0, 1, 2, 3, 10, True, 0x100000001B3]
for bits in (53, 61, 62, 63, 64, 65, 126, 127, 128, 129, 192, 1023):
    EDGES += [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]
EDGES += [-n for n in EDGES]


def digest(results):
    total = 0
    for character in repr(results).encode():
        total = (total * 31 + character) % 1000000007
    return total


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (ArithmeticError, ValueError) as error:
        return str(error)


for name in "add sub mul floordiv mod truediv and_ or_ xor lt eq".split():
    print(name, digest([attempt(getattr(operator, name), a, b) for a in EDGES for b in EDGES]))
print("divmod", digest([attempt(divmod, a, b) for a in EDGES for b in EDGES]))
for function in (operator.lshift, operator.rshift, round):
    counts = (-20, -1, 0, 1, 2, 62, 63, 64, 65, 127, 128, 129, 200)
    print(digest([attempt(function, a, n) for a in EDGES for n in counts]))
print("pow", digest([attempt(pow, a, n) for a in EDGES for n in (-1, 0, 1, 2, 3, 7)]))
print("powm", digest([attempt(pow, a, e, m) for a in EDGES[::3] for e in EDGES[::7] for m in EDGES[::2]]))
for function in (hash, abs, float, hex, oct, bin, operator.neg, operator.invert, int.bit_count):
    print(digest([attempt(function, a) for a in EDGES]))
print("floats", digest([(a < float(b), a == float(b), hash(float(b))) for a in EDGES for b in EDGES]))
for signed in (False, True):
    packed = [attempt(lambda: a.to_bytes(n, "little", signed=signed)) for a in EDGES for n in (1, 8, 16)]
    print(digest(packed), digest([int.from_bytes(p, signed=signed) for p in packed if type(p) is bytes]))
