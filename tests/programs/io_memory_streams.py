def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)



import io

text = io.StringIO("one\r\ntwo\rthree", newline=None)
print(text.readline(), list(text), text.newlines)
text.seek(20)
text.write("\u20ac")
text.seek(1)
print(ascii(text.getvalue()), text.read(2), text.truncate(), text.getvalue())
text.close()
attempt(text.read)

data = io.BytesIO(b"ab\ncd")
with data.getbuffer() as view:
    view[0] = 65
    attempt(lambda: data.write(b"x"))
print(data.readlines(), data.seek(-1, 2), data.read(), data.getvalue())

for encoding in ("utf-8", "utf-16"):
    for newline in (None, "", "\r\n"):
        source = "\xe9t\xe9\r\n\u20ac\r\U0001f600\nend".encode(encoding)
        stream = io.TextIOWrapper(io.BytesIO(source), encoding, newline=newline)
        stream._CHUNK_SIZE = 3
        lines = stream.readlines()
        stream.seek(0)
        places = [(stream.tell(), stream.read(1)) for _ in range(12)]
        again = [(stream.seek(place), stream.read(1)) for place, _ in places]
        print(ascii(lines), places == again)


class Trickle(io.RawIOBase):
    left = b"first\nsecond\n"
    written = b""

    def readable(self):
        return True

    writable = readable

    def readinto(self, into):
        piece, self.left = self.left[:2], self.left[2:]
        into[: len(piece)] = piece
        return len(piece)

    def write(self, data):
        self.written += bytes(data[:2])
        return len(data[:2])


reader = io.BufferedReader(Trickle())
print(reader.read(3), reader.readline(), reader.read())
writer = io.BufferedWriter(Trickle())
print(writer.write(b"hello"), writer.raw.written, writer.flush(), writer.raw.written)
attempt(writer.read)
attempt(lambda: open("x", "rw"))
attempt(lambda: open("x", "rb", encoding="ascii"))
