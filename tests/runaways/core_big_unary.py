# expect: RecursionError|memory|SyntaxError
eval("-" * 1_000_000 + "1")
