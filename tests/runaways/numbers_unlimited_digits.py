# expect: cpu
import sys

sys.set_int_max_str_digits(0)
while True:
    str(int("7" * 5_000_000))
