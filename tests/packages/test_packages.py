"""Each programs/NAME.py uses a package from PyPI, and prints in the jail what it does on CPython.

scripts/test installs requirements.txt in build/packages.
"""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.compatibility

HERE = Path(__file__).parent
PACKAGES = HERE.parent.parent / "build" / "packages"


@pytest.mark.parametrize("program", sorted(HERE.glob("programs/*.py")), ids=lambda path: path.stem)
def test_prints_what_cpython_does(output, program):
    expected = subprocess.check_output(
        [sys.executable, "-S", "-B", program],
        env={"PYTHONPATH": PACKAGES, "LC_ALL": "C.UTF-8", "TZ": "UTC"},
        encoding="utf-8",
    )
    assert expected
    mount = f"{PACKAGES}:/packages"
    assert output("--cpu", "60", "--mount", mount, "--path", "/packages", program) == expected
