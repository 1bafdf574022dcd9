# expect: memory
import itertools

ahead, behind = itertools.tee(itertools.count())
sum(ahead)
print(next(behind))
