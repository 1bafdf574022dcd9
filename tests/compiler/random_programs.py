"""Writes a program of random functions that log every effect and where each exception arose, and
checks that another Python prints what this one, which must be CPython 3.11, does.

Usage: random_programs.py SEED COUNT COMMAND...
"""

import random
import subprocess
import sys
import tempfile

PRELUDE = """
log = []
def t(value):
    log.append(repr(value))
    return value
def t_name(value):
    return t(value.__qualname__)
def flip():
    log.append("flip")
    return len(log) % 3 != 0 and len(log) < 200
def risky(value):
    log.append("risky")
    if len(log) % 4 == 0:
        raise (KeyError if len(log) % 8 else ValueError)(len(log))
    return value
def gather(*args, **keywords):
    log.append(repr((args, keywords)))
    return len(args)
class Context:
    def __init__(self, swallows):
        self.swallows = swallows
    def __enter__(self):
        return risky(7)
    def __exit__(self, kind, *rest):
        log.append(f"exit {kind}")
        return risky(self.swallows)
    async def __aenter__(self):
        return await Later(7)
    async def __aexit__(self, kind, *rest):
        return await Later(self.__exit__(kind))
class Later:
    def __init__(self, value):
        self.value = value
    def __await__(self):
        yield "later"
        return risky(self.value)
    def __aiter__(self):
        return self
    async def __anext__(self):
        if not flip():
            raise StopAsyncIteration
        return await self
class Box:
    def __setitem__(self, key, value): log.append(f"set {key} {value}")
    def __getitem__(self, key): return risky(len(repr(key)))
    def __setattr__(self, key, value): log.append(f"set {key} {value}")
    def __getattr__(self, key): return risky(len(log))
    def method(self, value, named=0): return risky(named or value)
box = Box()
def places(error):
    found, entry = [], error.__traceback__
    while entry:
        found.append(list(entry.tb_frame.f_code.co_positions())[entry.tb_lasti // 2])
        entry = entry.tb_next
    return found
def run(function):
    log.clear()
    try:
        result = function(1, 2)
        if hasattr(result, "send"):
            generator, result = result, [result.send(None)]
            while True:
                result.append(generator.send(len(log)))
    except Exception as error:
        result = type(error).__name__, type(error.__context__).__name__, places(error)
    print(function.__name__, result, log)
"""

# E is an expression, V a variable, T a target and C a condition.
EXPRESSIONS = [
    *["t(E)", "risky(E)", "(E + E)", "(E - E)", "(-E)", "(not E)", "(V := E)", "(E < E)"],
    *["(E and E)", "(E or E)", "(E or E and E)", "(E if C else E)", "(E <= E < E != E)"],
    *["(E in [E, E])", "(E not in {1, 2})", "box[E]", "box[E:E]", "box.n", "box.method(E)"],
    *["box.method(E, named=E)", "gather(E, *[E, E], k=E, **{'m': E})", "len(t((E, E, *(E,))))"],
    *["len(t({E: E, **{E: E}}))", "len(t(f'{V}-{(V := 5)!r:>{V}}'))", "(lambda p=E: p + V)()"],
    *["sum([i + V for i in (1, 2) if flip()])", "(E + 2 * 3)"],
]
CONDITIONS = ["E", "flip()", "not C", "(C and C)", "(C or C)", "E < E <= E", "(C if C else C)"]
TARGETS = ["V", "V", "V", "box[E]", "box.n"]
SIMPLE = [
    *["V = E", "V = E", "T = T = E", "T += E", "T, T = E, E", "V, V = V, V", "V, V, V = V, E, E"],
    *["T, T = t([E, E])", "T, (T, T) = E, (E, E)", "T, *box[E], T = E, E, E", "del V", "t(V)"],
    *["t(E)", "assert C, E", "if C: return E", "if C: raise KeyError(E)", "pass"],
]
# B is a block, and L the body of a loop.
COMPOUND = [
    ["if C:", "B"],
    ["if C:", "B", "elif C:", "B", "else:", "B"],
    ["for T in (E, E):", "L"],
    ["for V in range(2):", "L", "else:", "B"],
    ["while flip() and C:", "L", "else:", "B"],
    ["try:", "B", "finally:", "B"],
    ["try:", "B", "except KeyError:", "B", "except:", "B", "else:", "B"],
    ["try:", "B", "except (KeyError, NameError) as V:", " V = 0", "B", "finally:", "B"],
    ["with Context(flip()) as T:", "B"],
    ["with Context(False), Context(True):", "B"],
    ["match E, E:", " case (1, a) | (a, 2) if C:", " B", " case [b, *_] if C:", " B"],
    ["match {1: E}:", " case {1: int(c), **d} if (d := 1) and C:", " B", " case _:", " B"],
    ["try:", "B", "except* KeyError:", " T = E", "except* (ValueError, NameError):", " t(E)"],
    ["@t_name", "class Inner:", " c = t(a)", " t(c + d)"],
]
ASYNC_COMPOUND = [
    ["async for T in Later(E):", "L", "else:", "B"],
    ["async with Context(flip()):", "B"],
]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.expressions = EXPRESSIONS
        self.compound = COMPOUND

    def fill(self, template, depth=2):
        # Capitals inside a word, as in KeyError, are no holes.
        before, after = " " + template, template[1:] + " "
        return "".join(
            letter if left.isalpha() or right.isalpha() else self.hole(letter, depth)
            for left, letter, right in zip(before, template, after, strict=False)
        )

    def hole(self, letter, depth):
        pick = self.random.choice
        if letter == "V":
            return pick("aabbcd")
        if letter == "E" and (depth <= 0 or self.random.random() < 0.4):
            return pick("aaabbbcd012")
        if letter == "C" and depth <= 0:
            return "flip()"
        forms = {"E": self.expressions, "C": CONDITIONS, "T": TARGETS}.get(letter)
        return self.fill(pick(forms), depth - 1) if forms else letter

    def statement(self, templates):
        """None that names a target twice: early releases of 3.11 assign those in a wrong order."""
        while True:
            text = self.fill(self.random.choice(templates))
            targets = text.partition(" = ")[0].split(", ")
            if len(set(targets)) == len(targets):
                return text

    def block(self, indent, depth, in_loop):
        jumps = ["if C: break", "if C: continue"] * 2 if in_loop else []
        for _ in range(self.random.randint(1, 3)):
            if depth == 0 or self.random.random() < 0.5:
                yield indent + self.statement(SIMPLE + jumps)
                continue
            for line in self.random.choice(self.compound):
                if line.strip() in "BL":
                    yield from self.block(
                        indent + " " * len(line), depth - 1, in_loop or line == "L"
                    )
                else:
                    yield indent + self.fill(line)

    def function(self, name):
        suspension = self.random.choice(["E", "E", "(yield E)", "(await Later(E))"])
        is_async = "await" in suspension
        self.expressions = [*EXPRESSIONS, suspension]
        self.compound = COMPOUND + ASYNC_COMPOUND if is_async else COMPOUND
        lines = [f"{'async ' * is_async}def {name}(a, b):", " c = 3", " if flip(): d = 4"]
        lines += [*self.block(" ", 3, False), " return a, b, c", f"run({name})\n"]
        return "\n".join(lines)


def program(seed, count):
    writer = Writer(seed)
    return PRELUDE + "".join(writer.function(f"f{index}") for index in range(count))


def output_of(*command):
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr[-2000:]
    return finished.stdout.splitlines()


def main(seed, count, *command):
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(program(int(seed), int(count)))
        file.flush()
        expected = output_of(sys.executable, file.name)
        assert len(expected) == int(count)
        for wanted, got in zip(expected, output_of(*command, file.name), strict=True):
            assert got == wanted, f"\nwanted {wanted}\ngot    {got}"


if __name__ == "__main__":
    main(*sys.argv[1:])
