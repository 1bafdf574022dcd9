"""The package under test is the one in the build folder, for this process and its children."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = Path(os.environ.get("STOCKADE_BUILD", ROOT / "build")).resolve() / "python"
sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = str(PACKAGES)


@pytest.fixture
def j():
    import stockade

    with stockade.jail() as opened:
        yield opened


@pytest.fixture
def python(tmp_path):
    """Runs a host program of its own, which must end well, and gives its output."""

    def python(source):
        script = tmp_path / "host.py"
        script.write_text(source)
        done = subprocess.run(
            [sys.executable, script], capture_output=True, text=True, timeout=120, cwd=tmp_path
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return python
