# expect: RecursionError|memory|SyntaxError
eval("f'{" * 10000 + "1" + "}'" * 10000)
