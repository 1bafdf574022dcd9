# expect: memory
"1".zfill(2**40)
