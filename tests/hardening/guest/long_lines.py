"""Straight code, with no loop or call, still meets its limit, and still gives the right answer."""

from stockade import CPULimitError, jail


def expect_limit(statement, count, argument):
    place = jail()
    steps = f"    {statement}\n" * count
    place.execute(f"def run(a):\n{steps}")
    place.execute(f"run(1); a = {argument}")  # the first call links it
    try:
        place.execute("run(a)", cpu=0.002)
    except CPULimitError:
        return
    raise AssertionError(f"{statement} outran the limit")


expect_limit("a + a; -a; ~a", 20_000, "1 << 200_000")
expect_limit("1 << a", 100, "400_000_000")

block = """
    try:
        total += 2 if total % 3 else 1 // (total % 2)
    except ZeroDivisionError:
        total += 1
    for item in (1, 2):
        total = total * item % 1009
"""
names = {}
exec(f"def unrolled(total):{block * 300}    return total", names)
exec(f"def once(total):{block}    return total", names)
expected = 0
for _ in range(300):
    expected = names["once"](expected)
assert names["unrolled"](0) == expected
print("survived")
