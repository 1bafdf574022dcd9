# expect: memory
("ab," * 15_000_000).split(",")
