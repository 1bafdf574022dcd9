"""A small program sees its objects end where CPython would end them."""
import weakref


class Resource:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("closing", self.name)


first = Resource("first")
alias = first
del first
print("one name is left")
del alias
print("none is left")


def scoped():
    local = Resource("local")
    print("using", local.name)


scoped()
print("after the call")

rebound = Resource("old")
rebound = None
print("rebound")


def numbers():
    try:
        yield from range(3)
        yield 3
    finally:
        print("generator cleaned up")


for number in numbers():
    break
print("after the loop")


class Node:
    pass


node = Node()
reference = weakref.ref(node, lambda _: print("callback"))
cache = weakref.WeakValueDictionary(node=node)
print(reference() is node, list(cache))
del node
print(reference(), list(cache))
last = Resource("at exit")
