import mpmath
import sympy as sp

x, y = sp.symbols("x y")
n = sp.Symbol("n", integer=True, positive=True)
f = sp.Function("f")
print(sp.expand((x + y) ** 6), sp.factor(x**6 - y**6))
print(sp.solve([x**2 + y**2 - 25, x - y - 1], [x, y]), sp.solveset(x**3 - 8, x))
print(sp.integrate(x**2 * sp.exp(x) * sp.sin(x), x), sp.integrate(sp.exp(-(x**2)), (x, 0, sp.oo)))
print(sp.limit(sp.sin(x) / x, x, 0), sp.series(sp.tan(x), x, 0, 8))
print(sp.simplify(sp.sin(x) ** 2 + sp.cos(x) ** 2), sp.apart(1 / (x**3 - x)))
print(sp.summation(1 / n**2, (n, 1, sp.oo)), sp.dsolve(f(x).diff(x, 2) + 4 * f(x)))
matrix = sp.Matrix([[2, 1, 0], [1, 3, 1], [0, 1, 2]])
print(matrix.inv(), sorted(matrix.eigenvals()), sp.factorint(2**64 + 1))
print(sp.latex(sp.sympify("sqrt(x)/(1 + y**2)")), sp.lambdify(x, x**2 + sp.cos(x), "math")(0.5))
print(sp.pretty(sp.Integral(sp.sqrt(1 / x), x), use_unicode=True), sp.N(sp.pi * sp.E, 60))
with mpmath.workdps(40):
    print(mpmath.zeta(3), mpmath.quad(mpmath.sin, [0, 1]), mpmath.gamma(0.5 + 1j))
