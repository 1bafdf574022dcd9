# expect: memory
import time

print(len(time.strftime("%2000000000Y")))
