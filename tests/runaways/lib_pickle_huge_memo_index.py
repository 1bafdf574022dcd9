# expect: memory
import pickle
pickle.loads(b"Nr\xff\xff\xff\xff.")
