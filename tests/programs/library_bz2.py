import bz2

data = b"".join(b"%d bottles of %d; " % (n, n * n % 97) for n in range(30000))
print(bz2.compress(data[:300]).hex())
packed = bz2.compress(data)
print(bz2.decompress(packed + packed) == data * 2)

decompressor = bz2.BZ2Decompressor()
pieces = [decompressor.decompress(packed + b"rest", 5000)]
while not decompressor.eof:
    pieces.append(decompressor.decompress(b"", 5000))
print(len(pieces), b"".join(pieces) == data, decompressor.unused_data)
for damaged in b"nonsense", packed[:-9]:
    try:
        bz2.decompress(damaged)
    except (OSError, ValueError) as error:
        print(type(error).__name__, error)
