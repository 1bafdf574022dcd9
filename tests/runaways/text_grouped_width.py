# expect: memory
format(1, "09999999999,")
