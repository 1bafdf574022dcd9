"""Find anagrams, complete words with a trie and rank them, reading them with a regular expression."""
import re
from collections import defaultdict
from itertools import product

PARTS = ["re", "st", "an", "el", "or", "it", "ca", "no", "ts", "er"]
text = ", ".join("".join(parts).title() for parts in product(PARTS, repeat=5) if parts[0] <= parts[-1])
words = [word.lower() for word in re.findall(r"[A-Z]\w+", text)]

anagrams = defaultdict(list)
for word in words:
    anagrams["".join(sorted(word))].append(word)

trie = {}
for word in words:
    node = trie
    for letter in word:
        node = node.setdefault(letter, {})
    node["$"] = word


def completions(node):
    for key, child in node.items():
        if key == "$":
            yield child
        else:
            yield from completions(child)


def complete(prefix):
    node = trie
    for letter in prefix:
        node = node.get(letter, {})
    return sorted(completions(node), key=lambda word: (-word.count("e"), word))[:3]


print(len(anagrams), max(map(len, anagrams.values())), sum(word == word[::-1] for word in words))
print([complete(a + b)[:1] for a in PARTS for b in PARTS][::17])
