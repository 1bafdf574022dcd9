# expect: cpu
haystack = "\u20ac" * 8_000_000
needle = "\u20ac" * 1_000_000 + "a" + "\u20ac" * 1_000_000
while True:
    haystack.rfind(needle)
