"""format(), str.format and %."""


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


VALUES = [0, -7, 1234567, 10**25, True, 2.5, -0.0, 1e16, float("inf"), "", "caf\xe9", None, (1, 2), b"x"]
for code in "srabcdiuoxXeEfFgGy":
    with Digest("%" + code) as digest:
        for flags in ("", "-", "+", " 0", "#", "#0+"):
            for size in ("", "9", ".3", "12.0"):
                for value in VALUES:
                    pattern = f"<%{flags}{size}{code}>"
                    digest.add(pattern.__mod__, (value,))
                    digest.add(pattern.encode().__mod__, (value,))

with Digest("% arguments") as digest:
    for pattern in ("", "%", "%%", "%5%", "%s", "%s%s", "%(a)s", "%(a)s%s", "%(a(b))d", "%(a", "%*d",
                    "%.*f", "%ld", "%\u20ac"):
        for value in ((), 1, (-4, 2), ("a", 2), [], {"a": 1, "a(b)": 2}, "text"):
            digest.add(pattern.__mod__, value)

for code in ("", "s", "d", "x", "b", "c", "f", "%", "dd", "\u20ac"):
    with Digest("format " + ascii(code)) as digest:
        for layout in ("", "<", "\u20ac^", "=", "0=", "+", " #", "z", "0", "#0"):
            for size in ("", "8", "9,", "10_", "12,", ".2", "7.0", ",_", "."):
                for value in VALUES[:11]:
                    digest.add(format, value, layout + size + code)

for pattern in ("{} {}", "{1}{0}", "{0}{}", "{}{0}", "{{}}", "{", "}", "a{", "{0", "{0!r:>6}", "{!x}",
                "{!}", "{!r", "{!rr}", "{:{}}", "{:{:{}}}", "{k[0]}", "{k[a]}", "{k[]}", "{k[0}", "{k[0]x}",
                "{1.real}", "{1.}", "{5}", "{z}", "{a{b}", "{k[{]}", "{99999999999999999999}", "{!a}"):
    with Digest(pattern) as digest:
        digest.add(lambda: pattern.format("\xe9", 4, 2, k={0: "zero", "a": "A", "{": "brace"}))
        digest.add(pattern.format_map, {"k": [1]})

print(ascii([repr(text) for text in ("'", '"', "'\"", "\\\x7f\xa0\xe9\u200b\ud800\U000e0001")]))
print(b"'", bytearray(b"'"), b"\xff\t'\"")
