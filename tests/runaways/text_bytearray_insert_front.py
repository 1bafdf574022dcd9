# expect: cpu
array = bytearray(20_000_000)
while True:
    array.insert(1, 0)
    del array[1]
