"""Each tests/programs/NAME.py prints NAME.out, given NAME.in if there is one.

Each tests/runaways/NAME.py ends, within its limits and without being killed, with a status or an
exception that its `# expect:` line names.
"""

from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
MIB = 1 << 20
RUNAWAY_LIMITS = ["--memory", "64M", "--cpu", "1", "--time", "3", "--output", "16M"]
MOST_RESIDENT = 64 * MIB * 5 // 4 + 32 * MIB


def each_program(folder):
    paths = sorted((TESTS / folder).glob("*.py"))
    assert paths
    return pytest.mark.parametrize("program", paths, ids=lambda path: path.stem)


@each_program("programs")
def test_program(output, program):
    given = program.with_suffix(".in")
    printed = output("--cpu", "60", program, stdin=given.read_bytes() if given.exists() else b"")
    assert printed == program.with_suffix(".out").read_bytes().decode(errors="surrogateescape")


@pytest.mark.slow
@pytest.mark.timed
@each_program("runaways")
def test_runaway(run, program):
    expected = program.read_text().splitlines()[0].removeprefix("# expect:").strip().split("|")
    # A busy machine must not turn a CPU limit into a time limit.
    more_time = [] if "wall" in expected else ["--time", "30"]
    result = run(*RUNAWAY_LIMITS, *more_time, program)
    ending = result.error_type if result.status == "error" else result.status
    assert ending in expected or result.status in expected, result.stderr[-2000:]
    assert result.error_type != "SystemError"
    assert not result.report["killed"]
    assert result.resident_bytes <= MOST_RESIDENT
    if result.status == "cpu":
        assert result.cpu_seconds >= 0.9, "stopped early, or the worker was not waited for"
