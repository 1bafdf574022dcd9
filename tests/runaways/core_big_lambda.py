# expect: RecursionError|memory|SyntaxError
eval("lambda:" * 100_000 + "1")
