# expect: RecursionError|memory|SyntaxError|ok
eval("1" + "+1" * 1_000_000)
