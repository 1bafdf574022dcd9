import hashlib
import hmac

data = bytes(range(256)) * 1000
for name in sorted(hashlib.algorithms_guaranteed):
    length = (200,) if name.startswith("shake") else ()
    whole = hashlib.new(name, data)
    parts = getattr(hashlib, name)(data[:135])
    fork = parts.copy()
    parts.update(memoryview(data)[135:])
    assert parts.digest(*length) == whole.digest(*length)
    print(name, whole.name, whole.digest_size, whole.block_size, whole.hexdigest(*length))
    print(fork.hexdigest(*length))
    if not length:
        print(hmac.new(data[:200], b"message", name).hexdigest())
        print(hashlib.pbkdf2_hmac(name, b"password", b"salt", 50, 70).hex())

tree = dict(fanout=2, depth=3, leaf_size=4096, node_offset=7, node_depth=1, inner_size=20)
for blake in hashlib.blake2b, hashlib.blake2s:
    print(blake(b"x", digest_size=17, key=b"k", salt=b"s", person=b"p").hexdigest())
    print(blake(data, last_node=True, **tree).hexdigest(), blake.MAX_KEY_SIZE, blake.SALT_SIZE)
print(hmac.digest(b"key", b"message", hashlib.sha256).hex(), hashlib.new("SHA256").name)

for mistake in (
    lambda: hashlib.md5("text"),
    lambda: hashlib.sha1(5),
    lambda: hashlib.new("md0"),
    lambda: hashlib.blake2s(digest_size=33),
    lambda: hashlib.blake2b(key=bytes(65)),
    lambda: hashlib.blake2s(node_offset=1 << 48),
    lambda: hashlib.pbkdf2_hmac("sha1", b"", b"", 0),
):
    try:
        mistake()
    except (TypeError, ValueError, OverflowError) as error:
        print(type(error).__name__, error)
