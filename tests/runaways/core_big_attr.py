# expect: RecursionError|memory|SyntaxError
eval("a" + ".a" * 500_000)
