"""Importing from the library, from mounts and from zip files."""

import zipfile
from pathlib import Path


def test_the_import_system(output):
    assert output(Path(__file__).with_name("imports_program.py"), "/tmp/modules") == "ok\n"


def test_a_package_on_the_path_runs_with_dash_m(output, tmp_path):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool/__init__.py").write_text("NAME = 'tool'")
    (tmp_path / "tool/__main__.py").write_text("from . import NAME\nprint(NAME, __spec__.name)")
    printed = output("--mount", f"{tmp_path}:/code", "--path", "/code", "-m", "tool")
    assert printed == "tool tool.__main__\n"


def test_a_library_module_runs_with_dash_m(output):
    assert output("-m", "this").startswith("The Zen of Python")


def test_a_zip_file_on_the_path(output, tmp_path):
    with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
        archive.writestr("zipped/__init__.py", "")
        archive.writestr("zipped/part.py", "print(__file__)")
    printed = output("--tmp", tmp_path, "--path", "/tmp/code.zip", "-c", "import zipped.part")
    assert printed == "/tmp/code.zip/zipped/part.py\n"


def test_a_programs_file_does_not_replace_what_the_library_imports(output, tmp_path):
    (tmp_path / "keyword.py").write_text("raise SystemExit(1)")
    source = "import collections; print(collections.namedtuple('P', 'x')(1))"
    assert output("--tmp", tmp_path, "--path", "/tmp", "-c", source) == "P(x=1)\n"


def test_tracebacks_quote_the_library_and_hide_importlib(run, tmp_path):
    (tmp_path / "helper.py").write_text("import colorsys\ncolorsys.rgb_to_hsv(1, 2, 'x')")
    errors = run("--tmp", tmp_path, "--path", "/tmp", "-c", "import helper").stderr
    assert 'File "/usr/lib/python3.11/colorsys.py"' in errors
    assert "maxc = max(r, g, b)" in errors
    assert "importlib" not in errors


def test_assigning_meta_path_takes_effect(run):
    result = run("-c", "import sys; sys.meta_path = []; import colorsys")
    assert result.error_type == "ModuleNotFoundError"


def test_running_out_of_memory_leaves_no_half_made_module(output):
    source = """
import sys
hoard = None
try:
    while True:
        hoard = (hoard, bytes(100))
except MemoryError:
    pass
try:
    import importlib.machinery, collections
except MemoryError:
    hoard = None
    import importlib.machinery, collections
    print(collections.Counter("aa"), importlib.machinery.PathFinder in sys.meta_path)
"""
    assert output("--memory", "4M", "-c", source) == "Counter({'a': 2}) True\n"
