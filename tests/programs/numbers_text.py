"""Numbers to and from text, with the errors."""


def show(*expressions):
    for expression in expressions:
        try:
            print(expression, "->", repr(eval(expression)))
        except Exception as error:
            print(expression, "raises", type(error).__name__, error)


for text in (" -1_000 ", "1__0", "_1", "1_", "", "+", "- 1", "١٢\u2003", "007", "0x_f", "1\0", "9" * 19):
    show(f"int({text!r})", f"int({text!r}, 0)", f"int({text!r}, 16)")
for text in ("1_0.5e1_0", "1_.5", ".", "1e", ".5", "5.", "-iNfinity", "nan", "1e400", "1e-400", "0x1", "4e-324"):
    show(f"float({text!r})")
for text in ("j", "-j", "1+j", "( 1-2.5J )", "1+", "(1", "infj", "1_0j", "1 + j", "-0-0j", "1j+1"):
    show(f"complex({text!r})")
for text in ("0x1.8p1", "-.8", "1p-1074", "1p-1075", "3p-1076", "1p1024", "0x", "1_0", "1.00000000000008"):
    show(f"float.fromhex({text!r})")
show("int('1' * 4301)", "str(10**4300)", "len(str(10**4300 - 1))", "int(b'12', 3)", "int(1, 2)")
show("int('1', 1)", "int(base=2)", "int([])", "float([])", "int(1e400)", "complex('1', 1)")
show("float('9007199254740993' + '0' * 900 + '1e-901')", "(5e-324).hex()", "(-1.5).hex()")

FLOATS = (0.0, -0.0, 1.0, -0.004, 0.5, 123456.789, 1e15, 1e16, 1e-5, 0.0001, 1e100, 5e-324, 1e400)
for spec in ("", ".3", "#.0f", "z.2f", "e", "#.0E", "g", "#g", ".0g", "+012,.1f", ".1%", "#", "*^9.2n"):
    print(spec, [format(x, spec) for x in FLOATS])
for spec in ("d", "#x", "#010_b", "+,", "#X", "=8o", ".2f", "c", ".2d", "s", "zd"):
    show(f"format(-255, {spec!r})", f"format(2**70, {spec!r})")
for spec in ("", ".2f", ">20", "+.3", "#g", "010", "=9", "%", ",.1f"):
    show(f"format(1234.5-2j, {spec!r})", f"format(2j, {spec!r})")
print(len(format(0.1, ".5000f")), len(format(0.1, ".5000e")), format(0.1, ".5000g"))
print([round(x, n) for x in (0.5, 2.675, -1.25, 25.0, 25.1, 1e22, 0.285) for n in (None, -1, 0, 1, 2, 20)])
show("round(1.7e308, -308)", "round('')", "pow(2, 3, 4.0)", "pow(2, 3, '')", "pow(2, -1, 4)")
show("(-8) ** (1 / 3)", "1e300 ** 2", "0.0 ** -1", "divmod(-1.5, 0.4)", "1j ** 2", "0j ** -1", "1 / 0j")
show("sum([0.1] * 10)", "sum([2**62 - 1, True, 0.5])", "sum([], '')", "sum([[1]], [])", "True & True")
