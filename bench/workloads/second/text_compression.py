"""Compress text with LZW and with Huffman codes, and get it back."""
import heapq
from collections import Counter

WORDS = "the quick brown fox jumps over lazy dogs while seven wizards box and judge my vow".split()
text = " ".join(WORDS[i * i % 97 % len(WORDS)] + ("." if i % 11 == 0 else "") for i in range(120000))


def squeeze(text):
    table = {chr(i): i for i in range(128)}
    codes = []
    run = ""
    for char in text:
        if run + char in table:
            run += char
        else:
            codes.append(table[run])
            table[run + char] = len(table)
            run = char
    return codes + [table[run]]


def expand(codes):
    table = [chr(i) for i in range(128)]
    pieces = [table[codes[0]]]
    for code in codes[1:]:
        last = pieces[-1]
        entry = table[code] if code < len(table) else last + last[0]
        table.append(last + entry[0])
        pieces.append(entry)
    return "".join(pieces)


def huffman(text):
    heap = [(count, char, {char: ""}) for char, count in Counter(text).items()]
    heapq.heapify(heap)
    while len(heap) > 1:
        a, b = heapq.heappop(heap), heapq.heappop(heap)
        merged = {c: "0" + code for c, code in a[2].items()} | {c: "1" + code for c, code in b[2].items()}
        heapq.heappush(heap, (a[0] + b[0], min(a[1], b[1]), merged))
    return heap[0][2]


def decode(bits, codes):
    chars = {code: char for char, code in codes.items()}
    out = []
    pending = ""
    for bit in bits:
        pending += bit
        if pending in chars:
            out.append(chars[pending])
            pending = ""
    return "".join(out)


packed = squeeze(text)
codes = huffman(text)
bits = "".join(codes[char] for char in text)
print(len(packed), expand(packed) == text, len(bits), decode(bits, codes) == text)
