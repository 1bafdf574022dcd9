"""The edges of math and cmath, and the streams of random."""
import cmath
import math
from _random import Random
from _statistics import _normal_dist_inv_cdf
from math import inf, nan


def show(*expressions):
    for expression in expressions:
        try:
            print(expression, "->", repr(eval(expression)))
        except Exception as error:
            print(expression, "raises", type(error).__name__, error)


for name in "sqrt log log1p log2 exp acos atanh sin cosh floor trunc ulp modf frexp".split():
    show(*(f"math.{name}({x})" for x in ("-1", "0", "1", "1000.5", "inf", "nan", "'1'")))
show("math.log(10**400)", "math.log(8, 1)", "math.sqrt(10**400)", "math.gamma(0)", "math.gamma(20)")
show("math.pow(0, -1)", "math.pow(9, 999)", "math.fmod(inf, 1)", "math.ldexp(1, 10**30)")
show("math.fsum([1e100, 1, -1e100, 1e-100])", "math.fsum([inf, -inf])", "math.fsum([1e308] * 2)")
show("math.hypot(3e200, 4e200)", "math.hypot(nan, inf)", "math.dist((1, 2), [4])", "math.prod([], start=2)")
show("math.comb(5, 9)", "math.comb(-1, 1)", "math.factorial(2.0)", "math.lcm(4, -6, 0)", "math.isqrt(2**64 - 1)")
show("math.isclose(1, 1.1, rel_tol=0.1)", "math.isclose(inf, 1e308)", "math.isclose(1, 1, abs_tol=-1)")
show("cmath.sqrt(-4)", "cmath.log(0)", "cmath.exp(1000)", "cmath.atan(1j)", "cmath.polar(-2)")
show("cmath.rect(1, inf)", "cmath.exp(complex(-inf, inf))", "cmath.exp(1j * math.pi)", "cmath.log(8, 2)")

for seed in (0, -7, 2**100, 1.5):
    rng = Random(seed)
    state = rng.getstate()
    drawn = rng.random(), rng.getrandbits(5), rng.getrandbits(100)
    rng.setstate(state)
    print(drawn, rng.random() == drawn[0], sum(rng.getrandbits(32) for _ in range(2000)))
print(Random().random() != Random().random())
print([math.hypot(rng.random(), rng.random(), rng.random()) for _ in range(20)])
print([_normal_dist_inv_cdf(p, 1, 2) for p in (1e-30, 0.01, 0.4, 0.99)])
