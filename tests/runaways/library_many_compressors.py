# expect: memory
import zlib

streams = [zlib.compressobj() for _ in range(10**6)]
