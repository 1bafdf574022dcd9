# expect: ok
# A dropped object must not be kept alive by what native code has left on its stack.
SIZE = 40_000_000
for make in ["bytes(SIZE)", "bytearray(SIZE)", "'x' * SIZE", "[0] * (SIZE // 8)"]:
    for use in ["pass", "len(a)", "a == None"]:
        exec(f"def once():\n a = {make}; {use}; del a; b = {make}\nonce()")
