"""What the standard library does where a jail lacks what CPython would use."""

import pytest


def test_a_thread_says_that_it_cannot_start(run):
    result = run("-c", "import threading; threading.Thread(target=print).start()")
    assert "threads are not available" in result.stderr


def test_asyncio_runs_blocking_calls_itself(output):
    program = """
import asyncio
async def main():
    print(await asyncio.gather(asyncio.to_thread(pow, 2, 5), asyncio.sleep(0.01, "slept")))
    await asyncio.to_thread(int, "x")
try:
    asyncio.run(main())
except ValueError:
    print("raised")
"""
    assert output("-c", program) == "[32, 'slept']\nraised\n"


def test_asyncio_reports_a_deadlock(run):
    result = run("-c", "import asyncio; asyncio.run(asyncio.Event().wait())")
    assert "RuntimeError: deadlock" in result.stderr


def test_library_packages_have_resources(output):
    program = """
from importlib.resources import files
print([file.name for file in files("html").iterdir()], files("html").is_dir())
print("def escape" in (files("html") / "__init__.py").read_text())
"""
    assert output("-c", program) == "['__init__.py', 'entities.py', 'parser.py'] True\nTrue\n"


@pytest.mark.parametrize("default_handler", ["None", "len"])
@pytest.mark.parametrize(("depth", "error"), [(200, None), (201, "ExpatError")])
def test_xml_entities_nest_only_so_deep(run, default_handler, depth, error):
    program = f"""
import pyexpat
chain = "".join(f'<!ENTITY e{{n + 1}} "&e{{n}};">' for n in range({depth}))
parser = pyexpat.ParserCreate()
parser.DefaultHandlerExpand = {default_handler}
parser.Parse(
    f'<!DOCTYPE a [<!ENTITY e0 "x">{{chain}}]><a b="&e{depth};">&e{depth};</a>', True)
"""
    result = run("-c", program)
    assert result.status == ("error" if error else "ok")
    assert (result.error_type or "").endswith(error or "")


def test_an_xml_handler_cannot_feed_its_own_parser(run):
    program = """
import pyexpat
parser = pyexpat.ParserCreate()
parser.StartElementHandler = lambda *event: parser.Parse("<b/>")
parser.Parse("<a/>")
"""
    assert "cannot do this from one of its own handlers" in run("-c", program).stderr


@pytest.mark.parametrize("statement", ["import ctypes", "from ctypes import c_int, CDLL"])
def test_ctypes_has_only_its_numbers(run, statement):
    result = run("-c", statement)
    assert result.error_type == "ModuleNotFoundError"
    assert "stockade exec" in result.stderr


def test_the_null_device_discards(output):
    program = "import os; print(1, file=open(os.devnull, 'w')); print([*open(os.devnull)])"
    assert output("-c", program) == "[]\n"


def test_the_user_and_locale(output):
    program = """
import getpass, locale, pathlib
print(getpass.getuser(), pathlib.Path.home(), locale.setlocale(locale.LC_ALL, ""))
print(locale.nl_langinfo(locale.ABMON_2), locale.format_string("%.1f", 1234.5, grouping=True))
"""
    assert output("-c", program) == "jail /tmp C.UTF-8\nFeb 1234.5\n"
