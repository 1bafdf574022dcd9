"""What scripts/wheel runs against an installed package. It needs nothing else."""

import subprocess
import sys
from importlib import metadata, resources

import stockade

assert stockade.__version__ == metadata.version("stockade")
for name in ("py.typed", "_native.pyi", "licences/CPython.txt"):
    assert resources.files("stockade").joinpath(name).is_file(), name

code = "import json, re; json.dumps(double(int(re.sub('[a-z]', '', x))))"
assert stockade.run(code, {"x": "2a1"}, functions={"double": lambda n: 2 * n}).value == "42"
assert [result.status for result in stockade.map(["1", "1 / 0"], progress=True)] == ["ok", "error"]

# Only with the malloc library loaded does a refused allocation fail cleanly.
greedy = "try: bytearray(1 << 28)\nexcept MemoryError: print('refused')"
native = stockade.exec(["/usr/bin/python3", "-c", greedy], memory="64M").check()
assert (native.stdout, native.stderr) == ("refused\n", ""), native.stderr

command = [sys.executable, "-m", "stockade", "exec", "--", "echo", "hi"]
assert subprocess.check_output(command, stderr=subprocess.STDOUT) == b"hi\n"
