"""Runs each function `case_*` of cases/*.py in a sandbox of its own.

Those that are not marked @heavy run again with a collection at every allocation.
"""

import ast
import signal
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PRELUDE = (
    "import sys; support = sys.modules['support'] = type(sys)('support'); "
    "exec({!r}, vars(support)); del sys, support; "
)


def cases(*, with_heavy):
    return [
        pytest.param(
            path,
            node.name,
            id=f"{path.stem}.{node.name.removeprefix('case_')}",
            marks=[pytest.mark.slow] if path.stem == "sweep" else [],
        )
        for path in sorted((HERE / "cases").glob("*.py"))
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("case_")
        if with_heavy or not node.decorator_list
    ]


def script(folder, path, name):
    prelude = PRELUDE.format((HERE / "cases" / "support.py").read_text())
    written = folder / path.name
    written.write_text(f"{prelude}{path.read_text()}\n{name}()\nprint('passed')\n")
    return written


@pytest.mark.parametrize(("path", "name"), cases(with_heavy=True))
def test_case(output, tmp_path, path, name):
    limits = ["--memory", "256M", "--cpu", "100", "--time", "110"]
    assert output(*limits, script(tmp_path, path, name)) == "passed\n"


@pytest.mark.parametrize(("path", "name"), cases(with_heavy=False))
def test_case_under_constant_collection(programs, tmp_path, path, name):
    words = [programs / "in_process", "--stress", "256", "100", script(tmp_path, path, name)]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (result.stdout, result.stderr) == ("passed\n", "")


STUBBORN = """
def wait():
    print('waiting', flush=True)
    while {outside}: pass
source = '''
try:
    wait()
    while True: pass
except BaseException:
    while True: pass
'''
try:
    jail().execute('jail().execute(s, {{"wait": w}})',
                   inputs={{'s': source, 'w': guard(wait, call='outside')}})
except KeyboardInterrupt:
    print('interrupted')
"""


@pytest.mark.parametrize("outside", [False, True])
def test_no_jail_swallows_ctrl_c(command, outside):
    words = [command, "run", "--cpu", "20", "-c", STUBBORN.format(outside=outside)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "waiting\n"
        child.send_signal(signal.SIGINT)
        assert child.stdout.read() == "interrupted\n"


@pytest.mark.parametrize(
    ("limit", "source", "status"),
    [
        (["--cpu", "0.2", "--time", "60"], "while True: pass", "cpu"),
        (["--time", "0.2"], "import time; time.sleep(60)", "wall"),
        (["--memory", "16M"], "x = []\nwhile True: x.append([0] * 99)", "memory"),
    ],
)
def test_the_roots_limits_hold_in_a_nested_jail(run, limit, source, status):
    program = f"jail(cpu=99, time=99).execute({source!r})"
    assert run(*limit, "-c", program).status == status


def test_the_plug_in_host(output):
    example = HERE.parent.parent / "examples" / "plugin_host.py"
    assert output(example) == example.with_suffix(".out").read_text()
