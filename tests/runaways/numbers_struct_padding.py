# expect: memory
import struct

print(len(struct.pack("9000000000x")))
