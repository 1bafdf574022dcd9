"""Sweeps a share of the native callables: sweep_natives.py SEED ROUNDS FIRST STRIDE [--calls].

It names each before it starts, so the last line printed tells which one crashed. A nested jail does
the calls, so that one which runs for ever costs only its own turn. That jail has no files, so
`posix` is swept at the top level.
"""

import os
import sys

import awkward

LOAD = """
import sys, types
module = sys.modules[name] = types.ModuleType(name)
exec(compile(text, name, 'exec'), vars(module))
"""


def say(line):
    os.write(1, f"\n{line}\n".encode())


def new_jail():
    place = jail(memory=24 << 20)  # noqa: F821
    for name in ("samples", "awkward"):
        with open(sys.modules[name].__file__) as file:
            place.execute(LOAD, inputs={"name": name, "text": file.read()})
    if "--calls" in sys.argv:
        awkward.announce = say
        place.execute("module.announce = say", inputs={"say": guard(say, call="outside")})  # noqa: F821
    return place


seed, rounds, first, stride = map(int, sys.argv[1:5])
place = new_jail()
total = place.execute("len(module.targets)")
for index in range(first, total, stride):
    name = place.execute(f"module.targets[{index}][0]")
    say(f"at {index} {name}")
    try:
        place.execute(f"module.sweep({index}, {seed}, {rounds}); None", cpu=rounds / 40)
        if name.startswith("posix."):
            awkward.sweep([target[0] for target in awkward.targets].index(name), seed, rounds)
    except SystemError as error:
        say(f"fault in {name}: {error} after {place.execute('repr(module.trail)')}")
    except (CPULimitError, Exception) as error:  # noqa: F821
        say(f"left {name}: {error!r} after {place.execute('repr(module.trail)')}")
        place = new_jail()
say(f"swept {total}")
