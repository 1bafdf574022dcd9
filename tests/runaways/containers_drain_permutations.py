# expect: cpu
import collections
import itertools

collections.deque(itertools.permutations(range(30)), maxlen=0)
