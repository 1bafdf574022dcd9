# expect: memory
print(len(format(0.1, ".2000000000f")))
