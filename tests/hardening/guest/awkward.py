"""Runs in a jail: calls native functions with arguments that are wrong, huge or treacherous."""

import contextlib
import itertools
import re
import sys
import types

import samples
from samples import ARGUMENTS, ENDLESS, RECEIVERS, plot

# These would wait, or end the sweep's own process, streams or hooks.
SKIPPED = set(
    """sleep acquire acquire_lock _acquire_restore setrecursionlimit settrace setprofile collect
    f_jail set_asyncgen_hooks getmemoryusage disable _exit abort kill breakpoint breakpointhook
    addaudithook posix.close posix.closerange posix.dup2""".split()  # noqa: SIM905
)
KEYWORDS = """key default reverse start step base sep end file maxsplit encoding errors initial func
repeat fillvalue strict signed byteorder length maxlen lo hi pos endpos count object_hook tzinfo
fold days year protocol buffer_callback buffers newline delimiter dialect level wbits zdict
max_length digest_size salt name obj last closure mode flags offset shape
""".split()  # noqa: SIM905
WRONG_COUNT = re.compile("takes|expected .*argument|missing|needs an arg|not enough|cannot create")
HEAP_TYPE = 512


class Dice:
    def __init__(self, seed):
        self.state = seed

    def below(self, bound):
        self.state = (self.state * 48271 + 11) % 2147483647
        return (self.state >> 4) % bound

    def pick(self, choices):
        return choices[self.below(len(choices))]


def maker(text):
    return text, eval("lambda it=None: " + text, vars(samples))


def native_classes(found, base=object):
    found.add(base)
    for child in type.__subclasses__(base):
        if not child.__flags__ & HEAP_TYPE:
            native_classes(found, child)
    return found


def classes_of(kind):
    classes = [kind]
    with contextlib.suppress(TypeError):
        classes.append(type("Child", (kind,), {}))
    return [(each.__name__, lambda each=each: each) for each in classes]


def receivers_of(kind, by_class):
    """Whole instances, and those of the class and a subclass that only __new__ has seen."""
    found = by_class.get(samples.Plain if kind is object else kind, []) * 3
    candidates = []
    for name, each in classes_of(kind):
        candidates.append((f"blank {name}", lambda each=each: kind.__new__(each())))
        for text, make in found[:1]:
            candidates.append((f"{name}({text})", lambda each=each, make=make: each()(make())))
    for text, make in candidates:
        with contextlib.suppress(Exception):
            make()
            found.append((text, make))
    return found


def uses_of(member):
    if callable(member):
        return [("", member)]
    if hasattr(member, "__set__"):
        return [
            (" get", lambda it: member.__get__(it)),
            (" set", member.__set__),
            (" del", member.__delete__),
        ]
    return []


def find_targets():
    """Each is a name, a callable, and the makers of its receivers if it has one."""
    for name in sys.builtin_module_names:
        for key, value in sorted(vars(__import__(name)).items()):
            if type(value) is types.BuiltinFunctionType and not {key, f"{name}.{key}"} & SKIPPED:
                yield f"{name}.{key}", value, None
    by_class = {}
    for text, make in map(maker, RECEIVERS):
        by_class.setdefault(type(make()), []).append((text, make))
    for kind in sorted(native_classes(set()), key=repr):
        name = f"{kind.__module__}.{kind.__name__}"
        yield name, kind, None
        receivers = receivers_of(kind, by_class)
        for key, member in sorted(vars(kind).items()):
            if key in SKIPPED or (key == "__enter__" and kind.__module__ == "_thread"):
                continue
            if key == "__new__":
                yield f"{name}.{key}", member, classes_of(kind)
            elif isinstance(member, types.BuiltinFunctionType | types.ClassMethodDescriptorType):
                yield f"{name}.{key}", getattr(kind, key), None
            else:
                for suffix, use in uses_of(member):
                    yield f"{name}.{key}{suffix}", use, receivers


def attempt(action, *arguments, **keywords):
    try:
        return action(*arguments, **keywords)
    except SystemError:
        raise
    except BaseException as error:
        return error


def look_into(value):
    type(value).__name__  # noqa: B018
    if not isinstance(value, str | bytes | bytearray | int):
        for part in itertools.islice(value, 5):
            type(part).__name__  # noqa: B018


def examine(value):
    """Uses a result or a receiver, so that a broken one shows."""
    size = attempt(len, value)
    if type(size) is not int or size < 1000:
        attempt(repr, value)
    attempt(look_into, value)
    if type(value).__name__ not in ("str", "int", "NoneType", "TypeError"):
        attempt(lambda: value.__reduce__())


def call(use, receiver, makers, keyword=None):
    plot.begin(dice.below(1000))
    it = receiver and receiver[1]()
    arguments = [make(it) for _, make in makers]
    keywords = {keyword: arguments.pop()} if keyword else {}
    plot.victims = [*arguments, *keywords.values()]
    if receiver:
        arguments.insert(0, it)
        plot.victims.insert(0, it)
    plot.again = lambda: use(*arguments, **keywords)
    trail[:] = [receiver and receiver[0], [text for text, _ in makers], keyword, plot.number]
    if announce:
        announce(repr(trail))
    outcome = attempt(use, *arguments, **keywords)
    examine(outcome)
    if receiver:
        examine(it)
    plot.victims = []
    return outcome


def fits(outcome):
    return not isinstance(outcome, TypeError | AttributeError)


def sweep(index, seed, rounds):
    """Changes one argument at a time of the calls that got furthest."""
    name, use, receivers = targets[index]
    dice.state = seed * 7919 + index
    if receivers == []:
        return attempt(use, None)
    first = receivers and receivers[0]
    for count in range(9):
        outcome = call(use, first, [NOTHING] * count)
        if type(outcome) is TypeError and WRONG_COUNT.search(str(outcome)):
            continue
        good = [[plain] * count for plain in PLAIN if fits(call(use, first, [plain] * count))]
        for _ in range(0 if good or not count else 40 * rounds):
            makers = [dice.pick(PLAIN if count > 1 else every_argument) for _ in range(count)]
            if fits(call(use, first, makers)):
                good.append(makers)
                break
        keywords = [] if count > 3 else accepted_keywords(use, first, count)
        for _ in range(rounds * (1, 4, 6, 4, 2, 1, 1, 1, 1)[count]):
            makers = list(dice.pick(good)) if good else [dice.pick(PLAIN) for _ in range(count)]
            if name.endswith("__setstate__") and dice.below(2):
                makers = [spoiled_state(dice.below(6), dice.pick(every_argument))]
            elif count:
                makers[dice.below(count)] = dice.pick(every_argument)
            keyword = dice.pick(keywords) if keywords and dice.below(2) else None
            extra = [dice.pick(every_argument)] if keyword else []
            if fits(call(use, receivers and dice.pick(receivers), makers + extra, keyword)):
                good.append(makers)


def spoiled_state(position, part):
    def make(it):
        try:
            state = list(it.__reduce_ex__(2)[2])
            state[position % len(state)] = part[1](it)
        except Exception:
            return part[1](it)
        return tuple(state)

    return f"its state with {part[0]} at {position}", make


def accepted_keywords(use, receiver, count):
    def is_refused(keyword):
        fixed = [receiver[1]()] if receiver else []
        outcome = attempt(use, *fixed, *[None] * count, **{keyword: None})
        return type(outcome) is TypeError and "keyword" in str(outcome)

    if not is_refused("unheard_of"):
        return KEYWORDS[:2]
    return [keyword for keyword in KEYWORDS if not is_refused(keyword)]


dice, trail, announce = Dice(0), [], None
NOTHING = maker("None")
PLAIN = [maker(text) for text in samples.PLAIN]
every_argument = [maker(text) for text in ARGUMENTS * 3 + RECEIVERS if not text.startswith(ENDLESS)]
targets = list(find_targets())
