# expect: cpu
("a" * 10_000_000).strip("b" * 10_000_000 + "a")
