"""Fixtures that run the built programs. STOCKADE_BUILD names the build folder."""

import json
import os
import signal
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

# A shell starts background jobs with Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Run:
    """A finished `stockade run`, with its report and the kernel's account of it."""

    exit_code: int
    stdout: str
    stderr: str
    report: dict | None
    cpu_seconds: float
    resident_bytes: int

    @property
    def status(self):
        return self.report["status"]

    @property
    def error_type(self):
        return (self.report["error"] or {}).get("type")


@pytest.fixture(scope="session")
def programs():
    default = Path(__file__).parent.parent / "build"
    return Path(os.environ.get("STOCKADE_BUILD", default)).resolve() / "bin"


@pytest.fixture(scope="session")
def command(programs):
    return str(programs / "stockade")


@pytest.fixture
def run(command, tmp_path):
    """Calls `stockade run ARGUMENTS...` in the test's own folder."""

    def run(*arguments, stdin=b""):
        with tempfile.TemporaryDirectory() as folder:
            given, out, err, report = (Path(folder, name) for name in ("in", "out", "err", "json"))
            given.write_bytes(stdin)
            with given.open() as input_, out.open("w") as output, err.open("w") as error:
                child = subprocess.Popen(
                    [command, "run", "--report", report, *arguments],
                    stdin=input_,
                    stdout=output,
                    stderr=error,
                    cwd=tmp_path,
                )
            deadline = threading.Timer(PATIENCE_SECONDS, os.kill, (child.pid, signal.SIGKILL))
            deadline.start()
            _, status, usage = os.wait4(child.pid, 0)
            deadline.cancel()
            child.returncode = os.waitstatus_to_exitcode(status)
            return Run(
                exit_code=child.returncode,
                stdout=out.read_bytes().decode(errors="surrogateescape"),
                stderr=err.read_bytes().decode(errors="surrogateescape"),
                report=json.loads(report.read_text() or "null") if report.exists() else None,
                cpu_seconds=usage.ru_utime + usage.ru_stime,
                resident_bytes=usage.ru_maxrss * 1024,
            )

    return run


@pytest.fixture
def output(run):
    """The standard output of a run that must succeed."""

    def output(*arguments, stdin=b""):
        result = run(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return output
