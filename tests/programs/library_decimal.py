import decimal
import hashlib
import operator
import random
from decimal import Decimal

ROUNDINGS = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))
choose = random.Random(1)


def number():
    digits = "".join(choose.choices("0059913", k=choose.randint(1, 9)))
    return Decimal(f"{choose.choice('+-')}{digits}E{choose.randint(-8, 8)}")


for operation in operator.add, operator.sub, operator.mul, operator.truediv, Decimal.quantize:
    results = hashlib.sha256()
    for _ in range(4000):
        largest = choose.choice([12, 999])
        context = decimal.Context(
            choose.choice([1, 3, 7, 28]), choose.choice(ROUNDINGS), -largest, largest, traps=[]
        )
        decimal.setcontext(context)
        result = operation(number(), number() if choose.random() < 0.8 else choose.randint(-9, 9))
        flags = sorted(flag.__name__ for flag, is_set in context.flags.items() if is_set)
        results.update(f"{result} {flags}".encode())
    print(operation.__name__, results.hexdigest())

decimal.setcontext(decimal.Context(prec=5000))
print(str(Decimal(2).sqrt() * 3)[-30:])
decimal.setcontext(decimal.Context(prec=3, traps=[decimal.Inexact, decimal.InvalidOperation]))
for mistake in lambda: Decimal(1) / 3, lambda: Decimal("one"), lambda: Decimal(1) + 1.0:
    try:
        mistake()
    except (ArithmeticError, TypeError) as error:
        print(type(error).__name__, error)
