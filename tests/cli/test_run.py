"""`stockade run`: naming a program, options, and how a run ends."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

SHOW_ARGUMENTS = "import sys; print(__name__, sys.argv)"


def test_the_example(output):
    example = Path(__file__).parents[2] / "examples" / "hello.py"
    assert output(example, "you") == "Hello, you, from inside the stockade!\n"


def test_what_follows_the_program_is_its_own(output, tmp_path):
    (tmp_path / "show.py").write_text(SHOW_ARGUMENTS)
    rest = ["--cpu", "-c", "", "--"]
    assert output("show.py", *rest) == f"__main__ {['show.py', *rest]}\n"
    assert output("--", "show.py") == "__main__ ['show.py']\n"
    assert output("-c", SHOW_ARGUMENTS, *rest) == f"__main__ {['-c', *rest]}\n"
    assert output("-", *rest, stdin=SHOW_ARGUMENTS.encode()) == f"__main__ {['-', *rest]}\n"


def test_a_module_from_the_path(output, tmp_path):
    (tmp_path / "tool.py").write_text(SHOW_ARGUMENTS)
    printed = output("--mount", ".:/lib", "--path", "/lib", "-m", "tool", "x")
    assert printed == "__main__ ['/lib/tool.py', 'x']\n"


def test_a_script_that_is_a_pipe(command):
    done = subprocess.run([command, "run", "/dev/stdin"], input=b"print(6)", capture_output=True)
    assert done.stdout == b"6\n"


def test_input_and_its_log(output, tmp_path):
    for _ in range(2):
        assert output("--log", "log", "-c", "print(input()[::-1])", stdin=b"abc\n") == "cba\n"
    assert (tmp_path / "log").read_text() == "abc\nabc\n"


def test_the_environment_is_only_what_was_given(output):
    show = "import os; print(dict(os.environ))"
    assert output("-c", show) == "{}\n"
    assert output("--env", "A=1", "--env=B=[x,=y]", "-c", show) == "{'A': '1', 'B': '[x,=y]'}\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--memory", "lots"], "'lots' is not a size"),
        (["--memory", "-1"], "is negative"),
        (["--files", "2000000000g"], "--files: '2000000000g' is too large"),
        (["--cpu", "nan"], "--cpu: 'nan' is not a number of seconds"),
        (["--time", "5 minutes"], "'5 minutes' is not a number of seconds"),
        (["--cpu"], "--cpu needs a value"),
        (["--cpu="], "--cpu needs a value"),
        (["-c"], "-c needs a value"),
        (["--memroy", "1M"], "unknown option '--memroy'"),
        (["--env", "A"], "'A' is not NAME=VALUE"),
        (["--mount", "."], "is not HOST:GUEST"),
        (["--mount", ".:/a:wr"], "the mode 'wr' is not"),
        (["--mount", "absent:/a"], "--mount: cannot open 'absent': No such file"),
        (["--mount", ".:/a", "--mount", ".:/a/"], "already mounted"),
        (["--tmp", "absent"], "--tmp: cannot open 'absent'"),
        (["--path", "/absent"], "is not in the virtual tree"),
        (["--profile", "absent/file"], "--profile: cannot write"),
        (["absent.py"], "cannot open the script 'absent.py': No such file"),
        (["."], "Is a directory"),
    ],
)
def test_a_bad_option_says_which_and_why(run, arguments, complaint):
    result = run(*arguments)
    assert result.exit_code == 125
    assert complaint in result.stderr
    assert result.status is None


@pytest.mark.parametrize("size", ["33554432", "32768k", "32M", "32mb", "32MiB", "0.03125G"])
def test_sizes_and_stats(run, size):
    stats = run("--heapsize", size, "--cpu", "2500ms", "--timeout=0", "--stats", "-c", "").stderr
    assert stats.startswith("stockade: ok, exit code 0; CPU ")
    assert " of 2.5 s; " in stats
    assert stats.endswith(" of 32.0 MiB\n")


@pytest.mark.parametrize(
    ("options", "code", "status", "exit_code", "error_type"),
    [
        ([], "pass", "ok", 0, None),
        ([], "raise SystemExit(3)", "error", 3, None),
        ([], "raise SystemExit(152)", "error", 152, None),
        ([], "1 / 0", "error", 1, "ZeroDivisionError"),
        ([], "raise MemoryError", "error", 1, "MemoryError"),
        ([], "raise CPULimitError", "error", 1, "CPULimitError"),
        (["--memory", "8M"], "x = bytes(9 << 20)", "memory", 137, "MemoryError"),
        (["--cpu", "0.3"], "while True: pass", "cpu", 152, "CPULimitError"),
        (["--time", "1"], "import time; time.sleep(99)", "wall", 124, "TimeLimitError"),
        (["--output", "7"], "while True: print()", "output", 153, "OutputLimitError"),
    ],
)
def test_endings(run, options, code, status, exit_code, error_type):
    result = run(*options, "-c", f"print('before')\n{code}")
    assert (result.status, result.exit_code, result.error_type) == (status, exit_code, error_type)
    assert result.report["exit_code"] == exit_code
    assert not result.report["killed"]
    assert result.stdout == "before\n"
    assert result.stderr == (result.report["error"] or {"traceback": ""})["traceback"]


def test_the_report_is_valid_whatever_the_message(run):
    result = run("-c", r"raise ValueError('\x1b\"\ud800é' * 50_000)")
    assert result.report["error"]["message"].startswith('\x1b"')


def test_a_syntax_error_names_the_real_file(run, tmp_path):
    (tmp_path / "bad.py").write_text("\nx = (1 +\n")
    assert f'File "{tmp_path}/bad.py", line 2' in run("bad.py").stderr


def test_endless_source_meets_the_memory_limit(run):
    assert run("--memory", "4M", "-", stdin=b"#" * (5 << 20)).status == "memory"


def test_verbose_shows_requests(run):
    shown = run("-v", "-c", "open('/absent')").stderr
    assert '[stockade] open("/absent"' in shown
    assert "= ENOENT\n" in shown


@pytest.mark.parametrize("wait", ["input()", "time.sleep(99)", "while True: pass"])
def test_ctrl_c_raises_keyboard_interrupt(command, wait):
    code = (
        f"import time\ntry:\n print(flush=True)\n {wait}\nexcept KeyboardInterrupt:\n print('hi')"
    )
    with subprocess.Popen(
        [command, "run", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdout.readline()
        os.killpg(child.pid, signal.SIGINT)
        assert child.stdout.read() == b"hi\n"
        assert child.wait() == 0


def test_a_reader_that_leaves_is_an_exception(command):
    arguments = [command, "run", "-c", "while True: print('y')"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert b"BrokenPipeError" in child.stderr.read()


@pytest.mark.parametrize(
    "code",
    [
        "import socket; socket.socket()",
        "import subprocess; subprocess.run(['true'])",
        "import threading; threading.Thread(target=print).start()",
    ],
)
def test_what_is_unsupported_is_an_exception(run, code):
    result = run("-c", code)
    assert result.status == "error"
    assert "not available in the jail" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test already runs without root")
def test_root_is_not_needed(programs, public_folder):
    for name in ("stockade", "stockade-python"):
        shutil.copy(programs / name, public_folder)
    (public_folder / "data").write_text("42")
    arguments = ["run", "--mount", "data:/data", "-c", "print(open('/data').read())"]
    printed = subprocess.check_output(
        ["./stockade", *arguments], cwd=public_folder, user="nobody", extra_groups=[]
    )
    assert printed == b"42\n"


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
