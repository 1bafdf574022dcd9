# expect: ok
for shift in (16, 32, 40):
    assert len(dict.fromkeys(n << shift for n in range(150_000))) == 150_000
