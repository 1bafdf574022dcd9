"""Runs CPython's own tests in the jail, and compares those that fail with known-failures.txt.

With RECORD_FAILURES=1 in the environment, it rewrites the lines of the modules that it runs.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from run_cpython_tests import DEFAULT_LIST, driver_source, load_modules, run_driver

pytestmark = pytest.mark.compatibility

KNOWN_FAILURES = Path(__file__).with_name("known-failures.txt")
SUITE = "/usr/lib/python3.11"
OPTIONS = ["--cpu", "300", "--time", "600", "--memory", "1g"]
MODULES = load_modules(DEFAULT_LIST)


def known_failures():
    return set(KNOWN_FAILURES.read_text().splitlines())


def run_module(command, module):
    jail = [command, "run", *OPTIONS, "--mount", f"{SUITE}:{SUITE}", "--path", SUITE]
    return run_driver(jail, driver_source(module.name, module.ids), 700)


@pytest.fixture(scope="module")
def outcomes(request, command):
    """Starts every selected module, so that they share the processors."""
    selected = [
        item.callspec.params["module"]
        for item in request.session.items
        if item.function is test_module
    ]
    pool = ThreadPoolExecutor(os.cpu_count())
    yield {module: pool.submit(run_module, command, module) for module in selected}
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_module(outcomes, command, module):
    outcome = outcomes[module].result()
    failed = module.ids - outcome.passed
    if os.environ.get("RECORD_FAILURES"):
        recorded = sorted(known_failures() - module.ids | failed)
        KNOWN_FAILURES.write_text("".join(f"{test}\n" for test in recorded))
    assert not outcome.problem
    # Whether an object has died yet can vary with the hash seed, so a regression must repeat.
    regressed = failed - known_failures()
    for _ in range(2):
        if regressed:
            regressed -= run_module(command, module).passed
    assert sorted(regressed) == []


@pytest.mark.parametrize("group", ["language", "library"])
def test_few_failures_are_known(group):
    tests = set().union(*(module.ids for module in MODULES if module.group == group))
    assert len(tests & known_failures()) <= len(tests) * 0.05
