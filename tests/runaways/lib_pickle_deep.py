# expect: RecursionError
import pickle
value = []
for _ in range(200_000):
    value = [value]
pickle.dumps(value)
