# expect: cpu
import math
import _random

bits = _random.Random(1).getrandbits
print(math.gcd(bits(20_000_000), bits(20_000_000)))
