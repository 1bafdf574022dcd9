"""Ints too long for one call of GMP, checked by identities and by their remainders."""
import math
import sys
from _random import Random

sys.set_int_max_str_digits(0)
rng = Random(5)
PRIME = 2**89 - 1


def samples(limbs):
    return rng.getrandbits(64 * limbs) | 1 << 64 * limbs - 1, (1 << 64 * limbs) - 1


for long, short in ((2049, 2), (2049, 1024), (2049, 2049), (5000, 2100), (4500, 4000), (70000, 1)):
    for a in samples(long):
        for b in samples(short):
            product = a * b
            assert product % PRIME == a % PRIME * (b % PRIME) % PRIME
            assert divmod(product + b - 1, b) == (a, b - 1)
            assert divmod(product - 1, a) == (b - 1, a - 1)
            assert divmod(-product - 1, b) == (-a - 1, b - 1)
            assert (a + b) - a == b and (a ^ -b) + 2 * (a & -b) == a - b
            assert a << 77 >> 77 == a and -a >> 77 == -a // 2**77
        print(long, short, product % PRIME, hash(a))

for a in samples(2600):
    square = a * a
    assert [math.isqrt(square + d) for d in (-1, 0, 2 * a)] == [a - 1, a, a]
    assert int(str(a)) == int(hex(a), 16) == int(oct(a), 0) == int(bin(a), 2) == a
    print(len(str(a)), str(a)[:20], str(a)[20000:20020], int("z" * 20000, 36) % PRIME)
assert str(10**40000) == "1" + "0" * 40000 and str(10**40000 - 1) == "9" * 40000

for limbs in (3, 330, 700, 1500):
    a, b, common = (samples(size)[0] for size in (limbs, limbs, limbs // 3))
    divisor = math.gcd(a * common, b * common)
    coprime = math.gcd(a, b)
    assert divisor == common * coprime
    assert pow(a // coprime, -1, b // coprime) * (a // coprime) % (b // coprime) == 1
    print(limbs, divisor % PRIME, pow(a, 12345, b) % PRIME)

low, high = 0, 1
for _ in range(70000):
    low, high = high, low + high
print(math.gcd(low, high), math.gcd(low * PRIME, high * PRIME), math.gcd(high, high) == high)
print(pow(3, 2**2203 - 2, 2**2203 - 1), 6**100000 % PRIME, (-1) ** (10**30 + 1), 0 ** 10**30)
print(math.factorial(20000) % PRIME, math.comb(9000, 4000) % PRIME, math.perm(2**70, 50) % PRIME)
