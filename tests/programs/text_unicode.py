"""Properties of characters, case mappings and normal forms."""

import unicodedata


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


RANGES = [(0, 0x600), (0x1E00, 0x2200), (0x3000, 0x3100), (0x4E00, 0x4E10), (0xAC00, 0xAC40),
          (0xD7F0, 0xD810), (0xFB00, 0xFB20), (0xFF00, 0xFF70), (0x10400, 0x10450), (0x1F600, 0x1F610)]
CHARACTERS = [chr(code) for start, end in RANGES for code in range(start, end)]

for name in """lower upper title swapcase casefold islower isupper istitle isalpha isalnum isdecimal
isdigit isnumeric isspace isprintable isidentifier splitlines""".split():
    with Digest(name) as digest:
        for character in CHARACTERS:
            digest.add(getattr(str, name), character)
for name in """name category bidirectional combining mirrored east_asian_width decomposition decimal
digit numeric""".split():
    with Digest(name) as digest:
        for character in CHARACTERS:
            digest.add(getattr(unicodedata, name), character)
for form in ("NFC", "NFD", "NFKC", "NFKD"):
    with Digest(form) as digest:
        for character in CHARACTERS:
            digest.add(unicodedata.normalize, form, character + "\u0301\u0323")
        digest.add(unicodedata.normalize, form, "\u1100\u1161\u11a8a" + "\u0301\u0323\u0300" * 30)
with Digest("lookup") as digest:
    for character in CHARACTERS:
        digest.add(unicodedata.lookup, unicodedata.name(character, "LINE FEED"))
    digest.add(unicodedata.lookup, "no such")

print(ascii(["\u03a3".lower(), "A\u03a3".lower(), "A\u03a3'B".lower(), "A.\u03a3 b".title()]))
print(ascii("abc\xe9".translate(str.maketrans("a\xe9", "\u20acx", "b") | {99: "long"})))
old = unicodedata.ucd_3_2_0
print(old.category("\u0221"), ascii(old.normalize("NFKC", "\u1d2c\ufb01u\u0308")))
