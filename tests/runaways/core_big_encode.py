# expect: memory
("\U0001f600" * 10_000_000).encode("ascii", "namereplace")
