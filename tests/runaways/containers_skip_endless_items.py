# expect: cpu
import itertools

next(itertools.islice(itertools.repeat(0), 10**18, None))
