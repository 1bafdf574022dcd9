"""Gives native functions huge inputs under 256 MiB, and measures how late a CPU limit fires.

stockade run --cpu 600 --time 900 --memory 512M bench/limits/lateness.py [WORD...]

Each line is the most CPU time used past the limit, over several limits. It includes the kernel's
timer tick and any collection. Words select the cases whose text contains one.
"""

import contextlib
import sys
import time
from types import CodeType
from typing import Any

from stockade import CPULimitError, jail

LIMITS = (0.001, 0.012, 0.04)
REPEATS = 2000  # in a straight line, so that the statement's own polls are the only ones
PRELUDE = """
import array, ast, binascii, bisect, bz2, collections, csv, hashlib, heapq, io, itertools, json
import marshal, math, pickle, re, struct, unicodedata, zlib
M = 1 << 20
"""
MANY = (
    "a == b; c.count(b); c == [b] * M; max([a, b] * M); sorted([a, b] * M); {b}.issuperset(c)"
    "; {b: 1}[a]; collections.Counter([b] + c); heapq.heapify([a, b] * M); all(map(b.__eq__, c))"
    "; [*itertools.groupby([b] + c)]; collections.deque(c).count(b)"
)
# Data to make, and what to do with it.
CASES = {
    "a = 'x' * (110 * M); b = 'x' * (110 * M)": "a == b; a < b; [a] == [b]; (a,) < (b,); b in a"
    "; a.startswith(b); hash(a); {a: 1}[b]",
    "a = 1 << 880 * M; b = 1 << 880 * M": "a == b; a < b; a - b; hash(a); a.bit_count(); [a] == [b]"
    "; a in range(b)",
    "a = b'x' * (110 * M); b = bytearray(a)": "a == b; memoryview(a) == b; b.reverse(); b[:] = a"
    "; io.BytesIO(a).readinto(b); b.insert(0, b.pop(1)); memoryview(b)[:] = a",
    "a = [0] * (30 * M)": "a.insert(0, a.pop()); a.reverse(); a.append(a.pop(len(a) // 2))"
    "; a.count(1); a.sort(); sum(a); max(a); 1 in a; del a[::len(a) // 2]; heapq.heapify(a)",
    "a = [0] * (14 * M)": "a[:]; tuple(a); a == a[:]; a[::-1]; a[:] = a; repr(a); set(a); bytes(a)"
    "; collections.deque(a); json.dumps(a); pickle.dumps(a); marshal.dumps(a); math.fsum(a)"
    "; (lambda *_: 0)(*a); array.array('b', a)",
    "a = 'ab c' * (15 * M)": "a.upper(); a.title(); a.split('x'); a.replace('a', 'b'); repr(a)"
    "; a.encode('utf-16'); a.isascii(); a.isprintable(); a[::-1]; a % (); a.format(); a.count('b')"
    "; a.translate({}); re.search('x|y', a); json.dumps(a); io.StringIO(a).readline(); a.strip(a)"
    "; a.splitlines(); getattr(a, a, 0); float(a); csv.writer(io.StringIO()).writerow([a])",
    "a = '\\u20ac' * (30 * M)": "a.encode(); a.casefold(); unicodedata.normalize('NFKD', a)"
    "; ascii(a); a.rfind('x'); a + '\\U0001f600'",
    "a = b'abcd' * (20 * M)": "a.decode(); a.hex(); int.from_bytes(a); hashlib.sha256(a)"
    "; zlib.crc32(a); zlib.compress(a); bz2.compress(a); binascii.a2b_base64(a); a.upper()"
    "; array.array('i', a).byteswap(); struct.unpack(f'{len(a)}s', a); hashlib.blake2b(a)",
    "a = (1 << 200 * M) - 1": "a * a; a // (a >> 100 * M); hex(a); -a & a; math.isqrt(a); a / a"
    "; a.to_bytes(26 * M); pow(3, a, a); math.gcd(a, a // 3 - 1)",
    "a = dict.fromkeys(range(2 * M))": "a.copy(); list(a); a == a; set(a); a.keys() & a; a | a",
    "a = 'x' * (40 * M); b = repr(a); c = '#' + a": "eval(b); exec(c); ast.parse(a); json.loads(a)",
    "a = '0x' + 'f' * (30 * M); b = '0.' + '1' * (30 * M)": "eval(a); eval(b); float(b); int(a, 0)",
    "a = '[' + '0,' * M + ']'; b = 'x = 1\\n' * 200_000": "eval(a); exec(b); json.loads(a)",
    # Each of these is quick once, and is done many times with no Python loop around it.
    "a = 'x' * M; b = 'x' * M; c = [a] * M": MANY + "; b.startswith((a[1:] + 'y',) * M)"
    "; [*map(str.isalpha, c)]; dict(**{a: 1}).get(b)",
    "a = 1 << 8 * M; b = 1 << 8 * M; c = [a] * M": MANY + "; sum(c); [*map(range(b).count, c)]",
    "a = bytes(M); b = bytes(M); c = [a] * M": MANY + "; b.endswith((b'y' + a[1:],) * M)",
    "a = (0,) * 4000; b = (0,) * 4000; c = [a] * M": MANY,
    "a = [0] * 4000; b = 'x' * 4000; c = bytearray(200_000); d = 1 << 200_000; e = d + 0": "1 in a"
    "; a.reverse(); sum(a); a[:]; b.upper(); c == c; c.count(1); d == e; d - e; hash(d)",
    "pass": "bytes(200 * M); 'x' * (200 * M); [0] * (25 * M); 1 << 1600 * M; 'x'.center(200 * M)",
}


def lateness(place: Any, code: CodeType, limit: float) -> float:
    start = time.process_time()
    with contextlib.suppress(CPULimitError, MemoryError, ValueError, OverflowError):
        place.execute(code, cpu=limit)
    return max(time.process_time() - start - limit, 0)


def main() -> None:
    for data, uses in CASES.items():
        words = sys.argv[1:] or [""]
        chosen = [code for code in uses.split("; ") if any(word in data + code for word in words)]
        if not chosen:
            continue
        place: Any = jail(memory=256 << 20)  # the nested kind, which has no type stubs
        place.execute(PRELUDE + data)
        print(data)
        for code in chosen:
            worst = 0.0
            repeated = compile(f"{code}\n" * REPEATS + "pass", "case", "exec")
            for limit in LIMITS:
                place.getmemoryusage()  # collects, so that the case starts with room
                worst = max(worst, lateness(place, repeated, limit))
            print(f"{worst * 1000:8.1f} ms  {code}", flush=True)
        del place


main()
