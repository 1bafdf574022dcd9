"""Codecs and their error handlers, on good and bad input."""

import binascii
import codecs


class Digest:
    """Sums up many outcomes in one line."""

    def __init__(self, title):
        self.title, self.count, self.total = title, 0, 0

    def add(self, function, *arguments):
        try:
            outcome = ascii(function(*arguments))
        except Exception as error:
            error = error.__cause__ or error  # CPython wraps the errors of codecs that it imports
            outcome = type(error).__name__ + ascii(str(error))
        self.count += 1
        self.total = (self.total * 1000003 + int.from_bytes(outcome.encode(), "big")) % (2**61 - 1)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        print(self.title, self.count, self.total)


def locate(error):
    return f"[{error.start}:{error.end}]", error.end


codecs.register_error("locate", locate)
HANDLERS = """strict ignore replace backslashreplace xmlcharrefreplace namereplace surrogateescape
surrogatepass locate unknown""".split()
TEXTS = ["", "a+b~\\\n", "caf\xe9\xe9", "\u20ac-\u0416a", "\U0001f600", "a\ud800\ud801b", "\udc80\udcff"]
BYTES = [b"\xff", b"a\xc3", b"\xe2\x82a", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xc0\x80", b"\x81\x00",
         b"\x00\xd8", b"\x00\xd8a\x00", b"\x00\xdc\x00\x00", b"\xfe\xff\x00a", b"\x00\x00\xfe\xff\x00",
         b"+", b"+!", b"+IK", b"+IKw", b"+IKx-", b"+2AA-", b"+I-", b"a\\", rb"\x4", rb"\u12x4",
         rb"\U00110000", rb"\N{DIGIT ONE}", rb"\N{none}", rb"\N{", rb"\N{}", rb"\101\n\\u0041"]

for name in """utf-8 utf-16 utf-16-be utf-32 utf-32-le utf-7 ascii latin-1 cp1252 koi8-r utf-8-sig
unicode_escape raw_unicode_escape""".split():
    with Digest("encode " + name) as digest:
        for text in TEXTS:
            for errors in HANDLERS:
                digest.add(text.encode, name, errors)
    inputs = BYTES + [text.encode(name, "replace") for text in TEXTS]
    with Digest("decode " + name) as digest:
        for data in inputs:
            for errors in HANDLERS:
                digest.add(data.decode, name, errors)
    with Digest("bytewise " + name) as digest:
        for data in inputs:
            decoder = codecs.getincrementaldecoder(name)("replace")
            for byte in data:
                digest.add(decoder.decode, bytes([byte]))
            digest.add(decoder.decode, b"", True)

with Digest("registry") as digest:
    for name in ("hex", "rot13", "missing", "U8", "Latin 1", "a\0"):
        digest.add("abc".encode, name)
        digest.add(codecs.encode, "abc", name)
        digest.add(codecs.decode, b"6162", name)

DATA = [b"", b"a", b"ab", b"abc", b"\xff\x00 =_\t\r\n.\n", b"x" * 45, b"y " * 60 + b"\n"]
for name in ("base64", "uu", "hex", "qp"):
    with Digest(name) as digest:
        encode, decode = getattr(binascii, "b2a_" + name), getattr(binascii, "a2b_" + name)
        for data in DATA:
            digest.add(encode, data)
            digest.add(lambda: decode(encode(data)))
        for text in ("YQ==", "YQ=", "Y", "Y!Q==x", "=41=\n==4", "\xe9", 1):
            digest.add(decode, text)
print([(binascii.crc32(data), binascii.crc_hqx(data, 1)) for data in DATA])
