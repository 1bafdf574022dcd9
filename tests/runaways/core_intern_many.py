# expect: memory
import sys; a = []
while True: a.append(sys.intern(str(len(a))))
