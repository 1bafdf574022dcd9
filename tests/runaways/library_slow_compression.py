# expect: cpu
import os
import zlib

two_letters = os.urandom(1 << 24).translate(b"ab" * 128)
zlib.compress(two_letters, 9)
