"""What groups hold after backtracking, and the operations that are built on them."""

import re

for pattern, text in [
    (r"(a)|(b)", "b"),
    (r"(?:(a)|b)*c", "abbc"),
    (r"((a)|b)*?c", "abc"),
    (r"(a*)*", "aab"),
    (r"(a|ab)(c|bcd)(d*)", "abcd"),
    (r"(?=(a+))a*b\1", "baaabac"),
    (r"(?>(a+))(b)", "aab"),
    (r"(?:a|ab)++c", "abc"),
    (r"(<)?(\w+)(?(1)>|$)", "<ab cd"),
    (r"(?i)(é+)-\1", "éÉ-Éé"),
    (r"(?P<first>\w+) (?P<last>\w+)", "Ada Lovelace"),
]:
    match = re.search(pattern, text)
    print(match and (match.regs, match.groups("-"), match.lastindex, match.lastgroup))

print(re.match(r"(?:(a)|(b))*", "ab" * 50_000).regs)
print(re.sub(r"(\w)(\d)?", r"\2\g<1>\n", "a1b").encode(), re.subn(b"x*", b"-", bytearray(b"axb")))
print(re.split(r"(,)|;|\b", "a,b;c"), re.findall(rb"(\d)(x)?", memoryview(b"1x2")))
for replacement in [r"\3", r"\g<none>", lambda match: 1]:
    try:
        re.sub("(a)", replacement, "ba")
    except (re.error, IndexError, TypeError) as error:
        print(type(error).__name__, error)
