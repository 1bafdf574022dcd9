# expect: cpu
import re
re.search(r"(?=a*b)a", "a" * 10_000_000)
