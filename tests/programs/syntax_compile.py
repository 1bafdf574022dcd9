"""compile(), eval(), exec() and the ast module."""

import ast
import warnings


def show(action, *args, **keywords):
    try:
        print(repr(action(*args, **keywords)))
    except SyntaxError as error:
        print(type(error).__name__, error.msg, error.lineno, error.offset, repr(error.text))
    except Exception as error:
        print(type(error).__name__, error)


def evaluate(node):
    return eval(compile(ast.fix_missing_locations(ast.Expression(node)), "<tree>", "eval"))


def scopes():
    local = 2
    exec("print(local)")
    namespace = {}
    exec("made = 1", namespace)
    print(sorted(namespace), eval(" \tmade + other", namespace, {"other": 2}))
    reader = (lambda value: lambda: print(value))(9)
    exec(reader.__code__, globals(), closure=reader.__closure__)
    show(exec, reader.__code__)
    show(eval, reader.__code__)
    show(exec, evaluate.__code__)
    show(eval, "len", {"__builtins__": {}})


def encodings():
    show(eval, b"\xef\xbb\xbf1")
    show(eval, bytearray(b"# coding: latin-1\r\nord('\xe9')"))
    show(eval, memoryview(b"# coding: cp1252\nord('\x80')"))
    show(exec, b"# coding: nothing\n")
    show(exec, b"# coding: ascii\n\xe9")
    show(exec, b"\xef\xbb\xbf# coding: latin-1\n")


def mistakes():
    for source in ("a b\n", "if a:\nb\n", "return"):
        show(exec, source)
    show(eval, 1)
    show(eval, "1", [])
    show(exec, "1", {}, 1)
    show(compile, "1", "<f>", "other")
    show(compile, "1", "<f>", "exec", 1)
    show(compile, "1", 1, "exec")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compile("'\\d'\n1 is 1", "<f>", "exec")
        print([(each.category.__name__, each.lineno) for each in caught])
        warnings.simplefilter("error")
        show(compile, "'\\d'\n", "<f>", "exec")


def trees():
    tree = ast.parse("def f(a, *, b=1j):\n return f'{a!r:>{4}}', b, 10**30\nprint(f('x'))")
    print(ast.dump(tree.body[1], include_attributes=True))
    print(ast.unparse(tree))
    exec(compile(tree, "<tree>", "exec"), {})
    print(ast.literal_eval("{'a': (1, -2.5, None, 0x1_0000_0000_0000_0000)}"))
    print(ast.BinOp.__doc__, ast.BinOp.__match_args__, ast.Return().value)
    for node in (
        ast.Constant((1, frozenset([2]), -(2**70), "\ud800", 1 + 2j)),
        ast.Constant([]),
        None,
        ast.Name("a"),
        ast.Name(1, ast.Load()),
        ast.Name("a", ast.Store()),
        ast.List(1, ast.Load()),
        ast.List([None], ast.Load()),
        ast.BinOp(ast.Constant(1), 1, ast.Constant(1)),
    ):
        show(evaluate, node)
    show(compile, ast.Expression(ast.Constant(1)), "<tree>", "eval")
    show(compile, tree, "<tree>", "eval")
    show(ast.Name, 1, 2, 3)

    cycle = ast.UnaryOp(ast.Not(), None, lineno=1, col_offset=0)
    cycle.operand = cycle
    show(compile, ast.Expression(cycle), "<tree>", "eval")


scopes()
encodings()
mistakes()
trees()
