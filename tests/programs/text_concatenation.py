"""Strs that share a buffer after repeated += never see each other's characters."""

text, pieces, earlier = "", [], []
for i in range(3000):
    piece = {700: "\xe9", 1400: "\u20ac", 2100: "\U0001f600"}.get(i, str(i))
    branch = text + "!" if i % 97 == 0 else None
    text += piece
    pieces.append(piece)
    if branch is not None:
        earlier += [(branch, "".join(pieces[:-1]) + "!"), (text, "".join(pieces))]
print(all(a == b and hash(a) == hash(b) and a.isascii() == b.isascii() for a, b in earlier))
print(len(text + text), (text + text).count("2999"))


class Tagged(str):
    __slots__ = ("tag",)


tagged = Tagged(text)
tagged.tag = 1
print(ascii((tagged + "a")[-3:]), (text + "b")[-3:], type(tagged + ""), tagged == text, tagged.tag)
