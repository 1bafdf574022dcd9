"""The methods that str, bytes and bytearray share, in every width of character."""


class Digest:
    """Sums up many outcomes in one line."""

    def __init__(self, title):
        self.title, self.count, self.total = title, 0, 0

    def add(self, function, *arguments):
        try:
            outcome = ascii(function(*arguments))
        except Exception as error:
            outcome = type(error).__name__ + ascii(str(error))
        self.count += 1
        self.total = (self.total * 1000003 + int.from_bytes(outcome.encode(), "big")) % (2**61 - 1)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        print(self.title, self.count, self.total)


TEXTS = ["", "a", " a b  c ", "abcabc", "aaaa", "-12", "a\tb\r\nc\x1cd\x85e\n", "Hello wOrld's 1st",
         "caf\xe9 a", "a\u20acb\u20ac", "\U0001f600a\U0001f600\xe9", "ab" * 40 + "c"]
PARTS = ["", "a", " ", "aa", "bc", "\xe9", "\u20ac", "\U0001f600", "ab" * 15 + "c"]
BOUNDS = [(), (1,), (-2,), (None, 3), (2, 1), (6,), (7,), (-99, 99), (1, -1), (10**30,)]
PLAIN = """lower upper swapcase capitalize title islower isupper istitle isalpha isalnum isdigit
isspace isascii split rsplit splitlines strip lstrip rstrip expandtabs __repr__ __len__""".split()

for sort in (str, bytes, bytearray):
    make = str if sort is str else lambda text: sort(text, "utf-8")
    texts, parts = [make(text) for text in TEXTS], [make(part) for part in PARTS]

    def check(names, cases):
        for name in names:
            with Digest(f"{sort.__name__}.{name}") as digest:
                for text in texts:
                    for arguments in cases:
                        digest.add(getattr(text, name), *arguments)

    check(PLAIN, [()])
    check("find rfind index rindex count startswith endswith".split(),
          [(part, *bounds) for part in parts + [97, 256, None] for bounds in BOUNDS])
    check("partition rpartition strip lstrip rstrip removeprefix removesuffix __contains__".split(),
          [(part,) for part in parts])
    check(["split", "rsplit"], [(part, most) for part in parts + [None] for most in (-1, 0, 1, 2)])
    check(["replace"], [(old, new, most) for old in parts for new in parts for most in (-1, 0, 2)])
    check(["replace"], [(old, new) for old in parts for new in parts])
    check(["ljust", "rjust", "center"], [(width, fill) for width in (-1, 4, 7) for fill in parts])
    check(["zfill", "expandtabs", "splitlines", "__mul__"], [(-1,), (0,), (1,), (5,)])
    check(["join"], [([],), (parts[:1],), (parts[6:7],), (parts,), ([parts[1], 1],), (1,)])
    ends = (None, -3, 0, 2, 99)
    check(["__getitem__"], [(slice(a, b, c),) for a in ends for b in ends for c in (1, 2, -1, -3)])
    check(["__getitem__"], [(0,), (-1,), (5,), (10**30,), ("a",)])
    check(["__lt__", "__eq__", "__ge__", "__add__"], [(other,) for other in texts])

# Equal strs are stored alike, however they were made.
assert "\u20aca"[1:] == "a" and "a\u20acb".replace("\u20ac", "") in {"ab"}
assert "caf\xe9".replace("\xe9", "e").isascii() and not "ab".replace("a", "\xe9").isascii()
assert "a\U0001f600b"[::2].isascii() and "\u20acab\u20ac".strip("\u20ac") in {"ab"}

# Long needles take another algorithm than short ones.
seed = 1
for trial in range(400):
    letters = []
    for _ in range(1 + trial % 7):
        seed = seed * 48271 % 2147483647
        letters.append("ab\u20ac"[seed % (2 + trial % 2)])
    unit = "".join(letters)
    haystack = unit * 40 + "b" + unit * 45 + "a" + unit * 9
    start = seed % len(haystack)
    needle = haystack[start:start + 25 + seed % 30] + "ab"[: trial % 3]
    places = [i for i in range(len(haystack) + 1) if haystack.startswith(needle, i)] or [-1]
    assert (haystack.find(needle), haystack.rfind(needle)) == (places[0], places[-1])
for offset in range(32760, 32775):
    assert ("x" * offset + "needle" + "x" * 40000).find("needle") == offset
