import gc
import weakref


class Node:
    def __len__(self):
        return 3


kept = Node()
proxy = weakref.proxy(kept)
proxy.colour = "red"
print(weakref.ref(kept) is weakref.ref(kept), len(proxy), kept.colour, isinstance(proxy, Node))

# A stray word may keep a few objects alive, so count only roughly.
deaths = []
references = [weakref.ref(Node(), deaths.append) for _ in range(1000)]
table = weakref.WeakValueDictionary({n: Node() for n in range(1000)})
table["kept"] = kept
gc.collect()
print(len(deaths) > 990, all(dead() is None for dead in deaths), len(table) < 10, "kept" in table)
try:
    weakref.ref(1)
except TypeError as error:
    print(error)
