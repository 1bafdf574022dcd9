"""The import system, seen from a program. It passes on CPython too.

Usage: imports_program.py WRITABLE_FOLDER
"""

import sys

IN_JAIL = sys.implementation.name != "cpython"
FOLDER = sys.argv[1]


def failure(statement):
    try:
        exec(statement, {"__name__": "tester", "__package__": ""})
    except Exception as error:
        return error
    raise AssertionError(f"{statement} succeeded")


def described(statement):
    error = failure(statement)
    return f"{type(error).__name__}: {error}"


def write(path, text):
    import os

    path = f"{FOLDER}/{path}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)
    sys.path_importer_cache.pop(FOLDER, None)


def check_the_library_needs_no_importlib():
    import math
    import xml.parsers
    from xml import dom

    assert xml.parsers.__package__ == "xml.parsers" and dom.__name__ == "xml.dom"
    assert xml.__path__[0].endswith("python3.11/xml") and math.pi > 3
    assert described("import nowhere") == "ModuleNotFoundError: No module named 'nowhere'"
    assert failure("import xml.nowhere").name == "xml.nowhere"
    assert described("import math.x").endswith("'math.x'; 'math' is not a package")
    assert described("from xml import x").startswith("ImportError: cannot import name 'x' from")
    assert described("from . import x").endswith("with no known parent package")
    assert not hasattr(xml, "x")
    assert not IN_JAIL or "_frozen_importlib" not in sys.modules


def check_specs_look_right():
    import keyword
    import xml

    spec = xml.__spec__
    assert (spec.name, spec.parent, spec.origin) == ("xml", "xml", xml.__file__)
    assert spec.submodule_search_locations is xml.__path__

    import importlib.machinery
    import importlib.util

    assert isinstance(spec, importlib.machinery.ModuleSpec)
    assert type(keyword.__spec__) is importlib.machinery.ModuleSpec
    assert sys.__loader__ is importlib.machinery.BuiltinImporter
    assert importlib.util.find_spec("colorsys").origin.endswith("/colorsys.py")
    assert importlib.util.find_spec("nowhere") is None
    assert importlib.reload(keyword) is keyword
    assert "kwlist" in keyword.__loader__.get_source("keyword")


def check_own_files():
    import os

    write("pack/__init__.py", "__all__ = ['first']")
    write("pack/first.py", "from . import second\nVALUE = second.VALUE + 1")
    write("pack/second.py", "VALUE = 1")
    write("pack/far.py", "from ... import x")
    write("spaced/part.py", "VALUE = 3")
    write("quopri.py", "VALUE = 4")
    sys.path.insert(0, FOLDER)
    names = {}
    exec("from pack import *\nimport spaced.part as part, quopri", names)
    assert [names[name].VALUE for name in ("first", "part", "quopri")] == [2, 3, 4]
    assert described("import pack.far").endswith("beyond top-level package")
    assert not IN_JAIL or "__pycache__" not in os.listdir(f"{FOLDER}/pack")


def check_failures_leave_no_trace():
    write("broken.py", "1 / 0")
    write("unparsable.py", "1 +")
    write("circle.py", "from circle import late\nlate = 1")
    for name, frames in (("broken", [f"{FOLDER}/broken.py"]), ("unparsable", []), ("absent", [])):
        entry = failure(f"import {name}").__traceback__.tb_next.tb_next
        files = []
        while entry is not None:
            files.append(entry.tb_frame.f_code.co_filename)
            entry = entry.tb_next
        assert files == frames and name not in sys.modules, (name, files)
    assert "partially initialized module 'circle'" in described("import circle")
    sys.modules["blocked"] = None
    assert described("import blocked").endswith("import of blocked halted; None in sys.modules")


def check_hooks_see_library_imports():
    asked = []

    class Finder:
        @staticmethod
        def find_spec(name, path, target=None):
            asked.append(name)

    sys.meta_path.insert(0, Finder)
    import colorsys

    sys.meta_path.remove(Finder)
    assert asked == ["colorsys"] and colorsys.rgb_to_hsv(0, 0, 0) == (0, 0, 0)
    names = {"__builtins__": {"__import__": lambda name, *rest: name.upper()}}
    exec("import anything", names)
    assert names["anything"] == "ANYTHING"


def check_native_code_is_explained():
    if not IN_JAIL:
        return
    write("speedy.abi3.so", "")
    for statement in ("import numpy.linalg", "import ctypes", "import speedy"):
        error = failure(statement)
        assert isinstance(error, ImportError) and "stockade exec" in str(error), error


def check_marshal():
    import marshal

    value = [None, True, ..., 2**70, -5, 1.5, 2j, "é\ud800", b"x", (1, {2: {3}}), frozenset("a")]
    for version in range(marshal.version + 1):
        assert marshal.loads(marshal.dumps(value, version)) == value
    assert marshal.loads(b"\xa9\x02\xe9\x01\x00\x00\x00\xda\x01a") == (1, "a")  # CPython wrote this
    value.append(value)
    copy = marshal.loads(marshal.dumps(value))
    assert copy[-1] is copy
    assert described("import marshal; marshal.loads(b'(')").startswith("EOFError")
    assert described("import marshal; marshal.dumps(print)") == "ValueError: unmarshallable object"
    if IN_JAIL:
        assert described("import marshal; marshal.loads(b'c')").startswith("ValueError")


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
print("ok")
