"""Checks the operations that work on many items at once against plain loops, around their edges."""
import random
from fractions import Fraction

rng = random.Random(1)
SIZES = [0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 20, 21, 31, 32, 33, 47, 100, 700]


class Boxed:
    def __init__(self, key):
        self.key = key

    def __lt__(self, other):
        return self.key < other.key


def check_sorting():
    makers = [
        lambda: rng.randrange(-5, 5),
        lambda: rng.randrange(-2**62, 2**62),
        lambda: 1 << rng.randrange(62),
        lambda: rng.choice([0.0, -0.0, float("inf"), rng.gauss(0, 1e9), rng.random()]),
        lambda: "a shared prefix " * rng.randrange(2) + str(rng.randrange(50)),
        lambda: (rng.randrange(3), str(rng.randrange(9)), rng.random()),
    ]
    for make in makers:
        for size in SIZES + [3000]:
            keys = [make() for _ in range(size)]
            for reverse in False, True:
                order = sorted(range(size), key=lambda at: Boxed(keys[at]), reverse=reverse)
                assert sorted(range(size), key=keys.__getitem__, reverse=reverse) == order
                assert repr(sorted(keys, reverse=reverse)) == repr([keys[at] for at in order])


def cut(text, separators):
    pieces = [""]
    for character in text:
        if character in separators:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces


def check_text():
    for alphabet in "ab ,\n\x1c", "ab ,\né\x85", "ab ,\n\u0161\u2028", "ab ,\n\U00010061":
        for size in SIZES:
            text = "".join(rng.choices(alphabet, k=size))
            for needle in "a", "ab", "b a", alphabet[-1], "a" + alphabet[-1], "\u0161", "":
                places = [at for at in range(size + 1) if text[at:at + len(needle)] == needle]
                assert text.find(needle) == min(places, default=-1)
                assert text.rfind(needle) == max(places, default=-1)
            for separator in ",", alphabet[-1], "\u0161":
                assert text.split(separator) == cut(text, separator)
                assert text.split(separator, 2)[:2] == cut(text, separator)[:2]
                assert separator.join(text.split(separator)) == text
                assert text.replace(separator, "é") == "é".join(cut(text, separator))
            assert text.replace(separator, "<>", 3) == "<>".join(text.split(separator, 3))
            words = [word for word in cut(text, " \n\x1c\x85\u2028") if word]
            assert text.split() == words and text.split(None, 2)[:2] == words[:2]
            assert (text + "x").splitlines() == cut(text + "x", "\n\x1c\x85\u2028")
            assert eval(repr(text)) == eval(ascii(text)) == text
            assert text.translate({97: None, 98: "xy", 44: 45}) == (
                text.replace("a", "").replace("b", "xy").replace(",", "-"))
            for codec in "utf-8", "utf-16", "utf-16-be", "utf-32-le":
                data = text.encode(codec)
                assert data.decode(codec) == text and bytes.fromhex(data.hex(" ", 3)) == data
                assert int.from_bytes(data, "big") == int("0" + data.hex(), 16)


def check_containers():
    for size in SIZES:
        table = {str(key): key for key in range(size)}
        for key in range(0, size, 3):
            del table[str(key)]
        sources = [table, table.values(), table.items(), set(table), range(size, -size, -3),
                   "é" * size, bytes(size)]
        for source in sources:
            items = [item for item in source]
            assert list(source) == items and [None, *source] == [None] + items
            for item in items[-2:]:
                assert items.count(item) == sum(other == item for other in items)
        assert ([0] * size + [1.0]).index(1) == size and [0] * size + [1] < [0] * size + [2]


def check_fixed_point():
    for _ in range(3000):
        number = rng.choice([rng.randrange(1, 9999) / 128, 10 ** rng.uniform(-10, 13)])
        places = rng.randrange(8)
        assert Fraction(f"{number:.{places}f}") == round(Fraction(number), places)


for check in check_sorting, check_text, check_containers, check_fixed_point:
    check()
    print(check.__name__)
