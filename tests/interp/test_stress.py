"""Runs tests/programs with a collection at every allocation, which exposes a missed reference.

That takes some programs hours, so all but the core ones get STOCKADE_STRESS_SECONDS of CPU time and
must be right for as far as they get.
"""

import os
import subprocess
from pathlib import Path

import pytest

SECONDS = os.environ.get("STOCKADE_STRESS_SECONDS", "1")
# in_process has only the standard streams.
NEED_FILES = {"io_files", "lib_meeting_times", "lib_notes_folder", "library_time_zones"}
FOLDER = Path(__file__).parent.parent / "programs"
CORE = sorted(FOLDER.glob("core_*.py"))
OTHERS = [path for path in sorted(FOLDER.glob("*.py")) if path not in CORE]


def each(paths):
    paths = [path for path in paths if path.stem not in NEED_FILES]
    assert paths
    return pytest.mark.parametrize("program", paths, ids=lambda path: path.stem)


def run_collecting(programs, program, seconds):
    given = program.with_suffix(".in")
    return subprocess.run(
        [programs / "in_process", "--stress", "256", seconds, program],
        input=given.read_bytes() if given.exists() else b"",
        capture_output=True,
        check=False,
    )


@each(CORE)
def test_to_the_end(programs, program):
    done = run_collecting(programs, program, "100")
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout == program.with_suffix(".out").read_bytes()


@pytest.mark.slow
@each(OTHERS)
def test_while_time_lasts(programs, program):
    done = run_collecting(programs, program, SECONDS)
    expected = program.with_suffix(".out").read_bytes()
    if done.returncode != 0:
        assert done.returncode == 1, done.stderr.decode()
        assert done.stderr.splitlines()[-1].startswith(b"CPULimitError"), done.stderr.decode()
        expected = expected[: len(done.stdout)]
    assert done.stdout == expected
