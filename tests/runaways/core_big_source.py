# expect: memory|cpu|ok
exec("x = 1\n" * 3_000_000)
