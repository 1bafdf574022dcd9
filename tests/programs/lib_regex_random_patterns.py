"""Generated patterns on text of every width. Each line sums up what 150 of them found."""

import random
import re
import zlib

rng = random.Random(7)
UNITS = ["a", "b", "c", "A", ".", "[ab]", "[^a]", r"\w", r"\W", r"\d", r"\s", "é", "[λb]", "abc"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\Z", "(?<=a)", "(?<!b)"]
COUNTS = ["*", "+", "?", "{2}", "{1,3}", "{0,2}"]


def item(depth):
    kind = rng.randrange(12 if depth else 7)
    if kind < 3:
        return rng.choice(UNITS)
    if kind < 6:
        return rng.choice(UNITS) + rng.choice(COUNTS) + rng.choice(["", "", "?", "+"])
    if kind == 6:
        return rng.choice(ANCHORS)
    body = "|".join(sequence(depth - 1) for _ in range(rng.randint(1, 3)))
    if kind < 10:
        return rng.choice(["(", "(?:"]) + body + ")" + rng.choice(["", "", "*", "+?", "?", "{2}"])
    return rng.choice(["(?=", "(?!", "(?>"]) + re.sub(r"\((?!\?)", "(?:", body) + ")"


def sequence(depth):
    return "".join(item(depth) for _ in range(rng.randint(1, 3)))


def outcomes(pattern, text):
    whole = pattern.fullmatch(text)
    start = pattern.match(text, 1)
    spans = [match.span() for match in pattern.finditer(text)]
    return whole and whole.span(), start and start.span(), spans, pattern.sub("-", text)


for batch in range(8):
    checksum = 0
    for _ in range(150):
        pattern = re.compile(sequence(2), rng.choice([0, 0, re.I, re.M, re.S, re.A]))
        for extra in ["", "é", "λΛ", "\U0001d7d8"]:
            text = "".join(rng.choices("aaabbcA1 \n" + extra, k=rng.randrange(10)))
            checksum = zlib.crc32(ascii(outcomes(pattern, text)).encode(), checksum)
    print(batch, checksum)
