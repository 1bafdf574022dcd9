"""How a C++ solution ends under `stockade exec`, and what the report and the meta file say."""

import json
import signal
import subprocess

import pytest

MIB = 1 << 20


@pytest.mark.parametrize("linking", ["dynamic", "static"])
@pytest.mark.parametrize(
    ("options", "behaviour", "status", "exit_code", "message"),
    [
        ("", "exit 0", "ok", 0, None),
        ("", "exit 3", "error", 3, None),
        ("", "exit 137", "error", 137, None),
        ("", "abort", "crashed", 134, "died of signal 6"),
        ("", "null", "crashed", 134, "died of signal 11"),
        ("", "throw", "crashed", 134, "died of signal 6"),
        ("--cpu 0.2", "spin", "cpu", 152, "of CPU; the limit is 0.2 s"),
        ("--time 0.2", "sleep", "wall", 124, "the limit is 0.2 s"),
        ("--output 10k", "print", "output", 153, "more than the limit of 10240 bytes"),
        ("--memory 64M", "vector 60", "ok", 0, None),
        ("--memory 64M", "vector 72", "memory", 137, "the limit is 67108864"),
        ("--memory 64M", "vector 100000000", "memory", 137, "memory was refused"),
        ("--memory 64M", "list 1500000", "ok", 0, None),
        ("--memory 64M", "list 5000000", "memory", 137, "the limit is 67108864"),
        ("--memory 64M", "array 60", "ok", 0, None),
        ("--memory 64M", "array 72", "memory", 137, "bytes of memory; the limit is 67108864"),
        ("--memory 64M", "thread 200", "memory", 137, "bytes of memory"),
        ("--memory 64M", "reserve 4096", "ok", 0, None),
        ("--memory 64M", "recurse 100000000", "memory", 137, "overflowed a stack of 67108864"),
        ("--stack 8M", "recurse 1000000", "crashed", 134, "overflowed a stack of 8388608"),
        ("--memory 0", "array 300", "ok", 0, None),
    ],
)
def test_status(native, solutions, linking, options, behaviour, status, exit_code, message):
    ended = native("exec", *options.split(), "--", solutions / linking, *behaviour.split())
    assert (ended.status, ended.exit_code) == (status, exit_code), ended.stderr
    if message is None:
        assert ended.report["error"] is None
    else:
        assert message in ended.message
        assert f"stockade: {ended.message}\n" in ended.stderr


def test_recursion_a_million_deep(native, solutions):
    ended = native("exec", solutions / "dynamic", "recurse", "1000000")
    assert (ended.status, ended.stdout) == ("ok", "1000000\n")
    assert 64 * MIB < ended.report["peak_memory_bytes"] < 256 * MIB


def test_static_array_too_large_to_load(native, tmp_path):
    source = "char a[1UL << 44]; int main(){ for (auto i = 0UL;; i += 4096) a[i] = 1; }"
    build = ["g++", "-mcmodel=medium", "-x", "c++", "-", "-o", tmp_path / "huge"]
    subprocess.run(build, input=source, text=True, check=True)
    assert native("exec", "./huge").status == "memory"


def test_heap_misuse_is_named(native, solutions):
    ended = native("exec", solutions / "dynamic", "free-twice")
    assert (ended.status, ended.report["signal"]) == ("crashed", signal.SIGABRT)
    assert "double free" in ended.stderr


def test_input_from_a_pipe_or_a_file(native, solutions, tmp_path):
    assert native("exec", solutions / "dynamic", "add", input="2 3\n").stdout == "5\n"
    (tmp_path / "case").write_text("4 5\n")
    for mode in ("r", "r+"):
        with (tmp_path / "case").open(mode) as case:
            assert native("exec", "cat", "/dev/stdin", stdin=case).stdout == "4 5\n"


def test_output_up_to_the_limit_is_delivered(native):
    assert native("exec", "--output", "5", "printf", "12345").status == "ok"
    ended = native("exec", "--output", "5", "printf", "123456")
    assert (ended.status, ended.stdout) == ("output", "12345")


def test_output_and_error_keep_their_order(command):
    script = "for i in 1 2 3; do echo o$i; echo e$i >&2; done"
    both = subprocess.check_output([command, "exec", "sh", "-c", script], stderr=subprocess.STDOUT)
    assert both.split() == b"o1 e1 o2 e2 o3 e3".split()


def test_a_reader_that_takes_nothing_cannot_hold_it(command):
    with subprocess.Popen([command, "exec", "--time", "0.2", "yes"], stdout=subprocess.PIPE) as run:
        assert run.wait(60) == 124


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("exit 0", {"exitcode": "0"}),
        ("exit 3", {"exitcode": "3", "status": "RE"}),
        ("null", {"exitsig": "11", "status": "SG"}),
        ("spin", {"exitsig": "9", "killed": "1", "status": "TO"}),
        ("vector 99", {"exitsig": "6", "cg-oom-killed": "1", "status": "SG"}),
    ],
)
def test_meta_file(native, solutions, tmp_path, arguments, expected):
    limits = ["--cpu", "0.2", "--memory", "64M", "--meta", "meta"]
    ended = native("exec", *limits, solutions / "dynamic", *arguments.split())
    meta = dict(line.split(":", 1) for line in (tmp_path / "meta").read_text().splitlines())
    assert float(meta.pop("time")) == pytest.approx(ended.report["cpu_seconds"], abs=0.001)
    assert float(meta.pop("time-wall")) == pytest.approx(ended.report["wall_seconds"], abs=0.001)
    assert 0 < int(meta.pop("max-rss")) < 64 * 1024
    assert bool(meta.pop("message", "")) == ("status" in expected)
    assert meta == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no program was given"),
        (["no-such-program"], "cannot run 'no-such-program': it is not in PATH"),
        (["./missing"], "cannot run './missing': No such file"),
        (["/usr"], "Is a directory"),
        (["--allow-read", "missing", "true"], "cannot allow reading 'missing'"),
        (["--allow-write", "missing", "true"], "cannot allow writing 'missing'"),
        (["--cwd", "missing", "true"], "cannot work in 'missing'"),
        (["--processes", "-1", "true"], "is not a whole number"),
        (["--stack", "deep", "true"], "is not a size"),
        (["--mount", "a:/b", "true"], "unknown option '--mount'"),
    ],
)
def test_cannot_start(native, tmp_path, arguments, message):
    ended = native("exec", "--meta", "meta", *arguments)
    assert (ended.status, ended.exit_code) == (None, 125)
    assert message in ended.stderr
    assert (tmp_path / "meta").read_text() == f"status:XX\nmessage:{ended.message}\n"


def test_stats(native):
    stats = native("exec", "--stats", "--memory", "32M", "true").stderr
    assert stats.startswith("stockade: ok, exit code 0; CPU ")
    assert stats.endswith(" of 32.0 MiB\n")


@pytest.mark.parametrize("forgery", ["ln -sf victim report.json", "seq 999 > report.json"])
def test_the_program_cannot_redirect_or_forge_the_report(native, tmp_path, forgery):
    (tmp_path / "victim").write_text("intact")
    native("exec", "--allow-write", ".", "--cwd", ".", "sh", "-c", forgery + " && exit 7")
    assert (tmp_path / "victim").read_text() == "intact"
    assert json.loads((tmp_path / "report.json").read_text())["exit_code"] == 7
