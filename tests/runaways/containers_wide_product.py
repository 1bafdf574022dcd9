# expect: memory
import itertools

itertools.product("ab", repeat=10**12)
