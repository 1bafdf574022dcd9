import zlib

data = b"".join(b"%d bottles of %d; " % (n, n * n % 97) for n in range(30000))
for level in -1, 0, 1, 9:
    packed = zlib.compress(data, level)
    print(level, zlib.decompress(packed) == data, level and zlib.crc32(packed))
print(zlib.crc32(data, -1), zlib.adler32(data))

compressor = zlib.compressobj(wbits=-15, zdict=b"bottles of")
head = compressor.compress(data[:1000]) + compressor.flush(zlib.Z_SYNC_FLUSH)
twin = compressor.copy()
packed = head + compressor.compress(data[1000:]) + compressor.flush()
print(zlib.decompressobj(-15, b"bottles of").decompress(head + twin.flush()) == data[:1000])

decompressor = zlib.decompressobj(-15, b"bottles of")
pieces = [decompressor.decompress(packed + b"rest", 5000)]
while not decompressor.eof:
    decompressor = decompressor.copy()
    pieces.append(decompressor.decompress(decompressor.unconsumed_tail, 5000))
print(len(pieces), b"".join(pieces) == data, decompressor.unused_data)

for mistake in (
    lambda: zlib.decompress(b"nonsense"),
    lambda: zlib.decompress(zlib.compress(data)[:-9]),
    lambda: zlib.compress(b"", 10),
    lambda: compressor.compress(b"after the end"),
    lambda: compressor.copy(),
):
    try:
        mistake()
    except (zlib.error, ValueError) as error:
        print(type(error).__name__, error)
