"""Fixtures for `stockade exec` and `stockade limit`."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Ended:
    exit_code: int
    stdout: str
    stderr: str
    report: dict

    @property
    def status(self):
        return self.report["status"]

    @property
    def message(self):
        return self.report["error"]["message"]


@pytest.fixture
def native(command, tmp_path):
    """Calls `stockade SUBCOMMAND ARGUMENTS...` in the test's own folder."""

    def native(subcommand, *arguments, env=None, **options):
        report = tmp_path / "report.json"
        if "stdin" not in options:
            options.setdefault("input", "")
        done = subprocess.run(
            [command, subcommand, "--report", report, *arguments],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=PATIENCE_SECONDS,
            check=False,
            **options,
        )
        return Ended(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))

    return native


@pytest.fixture(scope="session")
def solutions(tmp_path_factory):
    """solution.cpp, linked in both ways."""
    folder = tmp_path_factory.mktemp("solution")
    source = Path(__file__).with_name("solution.cpp")
    subprocess.run(["g++", "-std=c++17", "-c", source], cwd=folder, check=True)
    for name, flags in (("dynamic", []), ("static", ["-static"])):
        subprocess.run(["g++", *flags, "solution.o", "-o", name], cwd=folder, check=True)
    return folder


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return eventually
