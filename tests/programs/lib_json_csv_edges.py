"""The corners of the JSON and CSV grammars, and their errors."""

import csv
import io
import json

for text in [
    '{"a": [1, -0, 2.5e3, 12345678901234567890], "λ": "\\ud83d\\ude00\\n", "a\\u0062": NaN}',
    "[1,]", '{"a" 1}', '{"a": 1,}', '"\\x"', '"\\u12"', '"a\tb"', '"open', "-", "1.e3",
]:  # fmt: skip
    try:
        print(json.dumps(json.loads(text)))
    except json.JSONDecodeError as error:
        print(error)
print(json.dumps({2: (1e100, -0.0), 1.5: "é\x7f\x01"}, sort_keys=True, ensure_ascii=False).encode())

for options in [{}, {"quoting": csv.QUOTE_NONNUMERIC}, {"doublequote": False, "escapechar": "\\"}]:
    file = io.StringIO(newline="")
    csv.writer(file, **options).writerows([['a"b', "c,λ", "d\ne", 1.5, None], [""], []])
    file.seek(0)
    print(ascii(file.getvalue()), ascii(list(csv.reader(file, **options))))
for line in ['"a"b', '"a', "a\nb", "x" * 200_000]:
    try:
        list(csv.reader([line], strict=True))
    except csv.Error as error:
        print(str(error)[:40])
