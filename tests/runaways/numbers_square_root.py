# expect: cpu
import math

while True:
    math.isqrt((1 << 40_000_000) // 7)
