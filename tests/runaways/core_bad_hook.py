# expect: cpu
import sys
def h(*a):
 while True: pass
sys.excepthook = h
1/0
