"""run, execute, errors, limits, output and files."""

import io
import pickle
import subprocess
import sys

import pytest
import stockade
from stockade import jail


def test_run():
    result = stockade.run("print('hi'); x * 2", inputs={"x": 21}, memory="64M", cpu=1)
    assert (result.value, result.text, result.stdout, result.stderr) == (42, "42", "hi\n", "")
    assert result.ok and result.usage.peak_memory_bytes > 0


def test_names_last_and_tracebacks_quote_earlier_calls(j):
    j.execute("def share(n):\n    return 12 // n")
    assert j.execute("share(4)") == 3
    turn = j.run("print('before'); share(0)")
    assert (turn.status, turn.error.type) == ("error", "ZeroDivisionError")
    assert "return 12 // n" in turn.error.traceback
    assert turn.stdout == turn.error.stdout == "before\n"


@pytest.mark.parametrize(
    ("code", "base"),
    [
        ("{}['a']", KeyError),
        ("open('/missing')", FileNotFoundError),
        ("b'\\xff'.decode()", UnicodeDecodeError),
        ("def (", SyntaxError),
        ("class Mine(ValueError): pass\nraise Mine('m')", ValueError),
        ("raise MemoryError", MemoryError),
    ],
)
def test_a_guest_error_is_also_its_builtin_base(j, code, base):
    with pytest.raises(base) as caught:
        j.execute(code)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, stockade.GuestError) and isinstance(error, base)
        assert not isinstance(error, stockade.LimitError)
        assert str(error).startswith(error.type)


@pytest.mark.parametrize(
    "raised",
    ["SystemExit(3)", "KeyboardInterrupt", "StopIteration", "CPULimitError", "GeneratorExit"]
    + ["ExceptionGroup('g', [ValueError()])"],
)
def test_a_program_cannot_steer_the_host_by_raising(j, raised):
    assert type(j.run(f"raise {raised}").error) is stockade.GuestError


def test_an_error_is_safe_to_show(j):
    error = j.run("raise ValueError('\\x1b[2J')").error
    assert error.message == "\x1b[2J"
    assert "\x1b" not in str(error) + "".join(error.__notes__)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("while True: pass", stockade.CPULimitError),
        ("import time; time.sleep(60)", stockade.TimeLimitError),
        ("bytearray(1 << 30)", stockade.MemoryLimitError),
        ("while True: print('x' * 1000)", stockade.OutputLimitError),
        ("while True: ping()", stockade.CallLimitError),
    ],
)
def test_a_jail_that_hit_a_limit_answers_the_next_call(code, error):
    own = {stockade.CPULimitError: {"cpu": 0.05}, stockade.TimeLimitError: {"time": "50ms"}}
    with jail(memory="16M", output="64k", max_calls=100, functions={"ping": int}) as j:
        j.execute("kept = [1, 2]")
        with pytest.raises(error) as caught:
            j.execute(f"print('so far')\n{code}", **own.get(error, {}))
        assert caught.value.stdout.startswith("so far\n")
        assert j.execute("kept") == [1, 2]


def test_cpu_covers_the_life_of_a_jail():
    with jail(cpu=0.05) as j:
        assert j.run("while True: pass").status == "cpu"
        assert j.run("for _ in range(10**7): pass").status == "cpu"
        assert j.usage.cpu_seconds >= 0.05


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"memory": "lots"}, ValueError, "memory: 'lots' is not a size"),
        ({"cpu": -1}, ValueError, "cpu: '-1' is negative"),
        ({"time": float("nan")}, ValueError, "time: 'nan'"),
        ({"max_calls": 1.5}, ValueError, "max_calls"),
        ({"memroy": 1}, TypeError, "unknown option 'memroy'"),
        ({"mounts": {"/a": (".", "rx")}}, ValueError, "'ro', 'rw' and 'overlay'"),
        ({"mounts": {"/a": "/no/such/folder"}}, FileNotFoundError, "/no/such/folder"),
        ({"functions": {"f": 3}}, TypeError, "host function 'f'"),
        ({"inputs": {"a b": 3}}, ValueError, "'a b'"),
        ({"path": "/lib"}, TypeError, "must be a list"),
    ],
)
def test_bad_options_are_named(options, error, words):
    with pytest.raises(error, match=words):
        stockade.run("1", **options)


def test_standard_input_and_environment():
    with jail(stdin="a\nb\n", env={"NAME": "tea"}) as j:
        assert [j.execute("input()"), j.execute("input()")] == ["a", "b"]
        assert j.execute("input()", stdin=b"c\n") == "c"
        assert j.execute("import os; dict(os.environ)") == {"NAME": "tea"}


def test_streamed_output():
    pieces, errors = [], io.StringIO()
    with jail(
        stdout=pieces.append, stderr=errors, functions={"seen": lambda: "".join(pieces)}
    ) as j:
        turn = j.run("import sys; print('é', flush=True); print('e', file=sys.stderr); seen()")
        assert (turn.value, turn.stdout, errors.getvalue()) == ("é\n", "", "e\n")
        assert j.run("print('kept')", stdout=None).stdout == "kept\n"


def test_a_failing_stream_ends_the_call(j):
    with pytest.raises(ValueError, match="invalid literal"):
        j.execute("while True: print('x', flush=True)", stdout=int)
    assert j.execute("1") == 1


def test_files_go_both_ways():
    with jail(files={"/tmp/a/in.txt": "tea"}, file_limit="1M") as j:
        j.execute("open('out.bin', 'wb').write(open('a/in.txt', 'rb').read() * 2)")
        assert dict(j.files) == {"/tmp/a/in.txt": b"tea", "/tmp/out.bin": b"teatea"}
        del j.files["/tmp/a/in.txt"]
        assert "/tmp/a/in.txt" not in j.files
        with pytest.raises(OSError, match="No space"):
            j.files["/tmp/big"] = bytes(2 << 20)
    assert j.files["/tmp/out.bin"] == b"teatea"
    with pytest.raises(stockade.StockadeError, match="closed"):
        j.execute("1")


def test_mounts(tmp_path):
    (tmp_path / "tool.py").write_text("answer = 42")
    mounts = {"/ro": tmp_path, "/rw": (tmp_path, "rw"), "/over": (str(tmp_path), "overlay")}
    with jail(mounts=mounts, path=["/ro"]) as j:
        assert j.execute("import tool; tool.answer") == 42
        j.execute("open('/rw/a', 'w').close(); open('/over/b', 'w').close()")
        assert isinstance(j.run("open('/ro/c', 'w')").error, OSError)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "tool.py"]


def test_exec():
    result = stockade.exec(["sh", "-c", "cat; echo $A >&2; exit 3"], stdin=b"\xff", env={"A": "b"})
    assert (result.status, result.exit_code, result.error) == ("error", 3, None)
    assert (result.stdout_bytes, result.stderr) == (b"\xff", "b\n")
    spinner = stockade.exec(["sh", "-c", "while :; do :; done"], cpu=0.1)
    assert spinner.status == "cpu" and isinstance(spinner.error, stockade.CPULimitError)
    with pytest.raises((OSError, stockade.StartError), match="no-such-program"):
        stockade.exec(["no-such-program"])
    with pytest.raises(TypeError, match="must be a list"):
        stockade.exec("ls -l")


def test_the_command():
    command = [sys.executable, "-m", "stockade", "run", "-c", "print(6 * 7)"]
    assert subprocess.check_output(command) == b"42\n"
