"""Code that re._compiler would never write is refused."""

import _sre
from re._constants import *

for name, code in {
    "sound": [LITERAL, 97, SUCCESS],
    "empty": [],
    "no end": [LITERAL, 97],
    "unknown opcode": [999, SUCCESS],
    "mark of no group": [MARK, 9, SUCCESS],
    "reference to no group": [GROUPREF, 1, SUCCESS],
    "unknown anchor": [AT, 99, SUCCESS],
    "stray jump": [JUMP, 100, SUCCESS],
    "long branch": [BRANCH, 100, JUMP, 2, FAILURE, SUCCESS],
    "long set": [IN, 100, LITERAL, 97, FAILURE, SUCCESS],
    "short bitmap": [IN, 4, CHARSET, 1, FAILURE, SUCCESS],
    "missing block": [IN, 68, BIGCHARSET, 0, *[0] * 64, FAILURE, SUCCESS],
    "reversed counts": [REPEAT_ONE, 5, 2, 1, ANY, SUCCESS, SUCCESS],
    "open loop": [REPEAT, 4, 0, 1, ANY, SUCCESS, SUCCESS],
    "wide word": [LITERAL, 2**32, SUCCESS],
}.items():
    try:
        print(name, _sre.compile("", 0, code, 1, {}, ()).search("bab"))
    except (RuntimeError, OverflowError) as error:
        print(name, error)
