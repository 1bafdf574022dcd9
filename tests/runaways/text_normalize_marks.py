# expect: cpu
import unicodedata

marks = "a" + "\u0301\u0323" * 1_000_000
while True:
    unicodedata.normalize("NFC", marks)
