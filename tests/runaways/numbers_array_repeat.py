# expect: memory
from array import array

print(len(array("d", [0]) * 2**61))
