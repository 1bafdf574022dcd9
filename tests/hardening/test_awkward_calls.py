"""No call may crash the interpreter or hang it. SWEEP_SEED and SWEEP_ROUNDS vary the sweep."""

import os
import re
from pathlib import Path

import pytest

GUEST = Path(__file__).parent / "guest"
SEED = os.environ.get("SWEEP_SEED", "1")
ROUNDS = os.environ.get("SWEEP_ROUNDS", "8")
SHARES = 4


@pytest.fixture
def run_guest(run):
    limits = ["--cpu", "100", "--time", "110", "--memory", "256M", "--output", "100M"]
    place = ["--mount", f"{GUEST}:/guest", "--path", "/guest"]
    return lambda name, *arguments: run(*limits, *place, GUEST / name, *arguments)


@pytest.mark.slow
@pytest.mark.parametrize("share", range(SHARES))
def test_native_callables(run_guest, share):
    result = run_guest("sweep_natives.py", SEED, ROUNDS, str(share), str(SHARES))
    assert result.status == "ok", result.stdout[-200:] + result.stderr[-2000:]
    assert re.findall("^fault in .*", result.stdout, re.MULTILINE) == []
    total = int(re.search(r"^swept (\d+)", result.stdout, re.MULTILINE)[1])
    assert total > 1500
    assert result.stdout.count("\nleft ") < total / SHARES / 10


@pytest.mark.parametrize("name", ["meddle_with_vm.py", "long_lines.py"])
def test_cases(run_guest, name):
    result = run_guest(name)
    assert result.status == "ok", result.stdout[-200:] + result.stderr[-2000:]
    assert result.stdout.endswith("survived\n")
