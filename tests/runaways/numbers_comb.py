# expect: memory
import math

print(math.comb(10**12, 10**11))
