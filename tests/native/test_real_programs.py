"""Real programs and whole process trees, under both `stockade exec` and `stockade limit`."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

PYTHON = "/usr/bin/python3"
both = pytest.mark.parametrize("subcommand", ["exec", "limit"])

SCRIPTS = {
    "sqlite3": """sqlite3 data.db 'create table t(n, s);
        with recursive c(n) as (select 1 union all select n + 1 from c where n < 20000)
        insert into t select n, hex(n * n) from c; create index i on t(s);
        select count(*), sum(n), max(s) from t; pragma integrity_check'""",
    "git": """export GIT_AUTHOR_DATE='@1 +0000' GIT_COMMITTER_DATE='@1 +0000'
        git init -q -b main repo; cd repo; git config user.name A; git config user.email a@b
        for n in 1 2 3; do seq ${n}000 > file; git add file; git commit -qm $n; done
        git gc -q; git fsck; git log --stat""",
    "g++": """printf '#include <cstdio>\\nint main() { std::puts("built"); }' > a.cpp
        g++ -O2 a.cpp -o a; ./a; sha256sum a""",
}


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize(("subcommand", "landlock"), [("exec", "1"), ("exec", "9"), ("limit", "0")])
def test_same_results(native, tmp_path, subcommand, landlock, name):
    plain = tmp_path / "plain"
    plain.mkdir()
    shell = ["sh", "-ec", SCRIPTS[name]]
    env = {"PATH": "/usr/bin:/bin", "HOME": str(plain)}
    expected = subprocess.check_output(shell, cwd=plain, env=env, text=True)
    env["STOCKADE_TEST_LANDLOCK_VERSION"] = landlock
    ended = native(subcommand, "--memory", "256M", "--", *shell, env=env)
    assert (ended.status, ended.stdout, ended.stderr) == ("ok", expected, "")


@both
def test_numpy_gets_memory_error_and_goes_on(native, subcommand):
    source = """
import numpy
kept = []
try:
    while True:
        kept.append(numpy.ones(1 << 20))
except MemoryError:
    count = len(kept)
kept.clear()
print(8 <= count < 16, (numpy.ones((300, 300)) @ numpy.ones((300, 300))).sum())
"""
    threads = ["--env", "OPENBLAS_NUM_THREADS=4"]
    ended = native(subcommand, "--memory", "128M", *threads, PYTHON, "-c", source)
    assert (ended.status, ended.stdout) == ("ok", "True 27000000.0\n"), ended.stderr


@both
def test_uncaught_memory_error(native, subcommand):
    ended = native(subcommand, "--memory", "64M", PYTHON, "-c", "bytearray(1 << 30)")
    assert (ended.status, ended.exit_code, ended.report["killed"]) == ("memory", 137, False)
    assert "MemoryError" in ended.stderr
    assert native(subcommand, "--memory", "64M", PYTHON, "-c", "raise MemoryError").exit_code == 1


@both
@pytest.mark.parametrize("take", ["bytearray(30 << 20)", "ctypes.memset(reserved(), 1, 30 << 20)"])
def test_one_memory_budget_for_the_tree(native, subcommand, take):
    child = f"""
import ctypes, mmap
def reserved():
    global pages
    pages = mmap.mmap(-1, 30 << 20, mmap.MAP_PRIVATE | 0x4000)
    return (ctypes.c_char * len(pages)).from_buffer(pages)
kept = {take}
print(flush=True), input()
"""
    parent = f"""
import subprocess, sys, time
children = []
for _ in range(int(sys.argv[1])):
    children.append(subprocess.Popen([sys.executable, '-Sc', {child!r}], stdin=-1, stdout=-1))
    assert children[-1].stdout.readline()
time.sleep(0.5 if len(children) == 2 else 30)
for child in children:
    child.communicate(b'\\n')
"""
    for count, status in (("2", "ok"), ("6", "memory")):
        assert native(subcommand, "--memory", "100M", PYTHON, "-Sc", parent, count).status == status


@both
def test_memory_shared_by_forks_counts_once(native, subcommand):
    source = """
import os, subprocess, time
kept = bytearray(b'x') * (70 << 20)
for _ in range(4):
    os.fork() or (time.sleep(0.3), os._exit(0))
for _ in range(4):
    os.wait()
for _ in range(30):
    subprocess.call('true')
"""
    ended = native(subcommand, "--memory", "100M", PYTHON, "-Sc", source)
    assert ended.status == "ok", ended.stderr


@both
def test_one_cpu_budget_for_the_tree(native, subcommand):
    child = "import time\nwhile time.process_time() < 0.1: pass"
    script = f"for i in $(seq 30); do {PYTHON} -Sc '{child}'; echo; done"
    ended = native(subcommand, "--cpu", "0.5", "sh", "-c", script)
    assert (ended.status, ended.report["killed"]) == ("cpu", True)
    assert len(ended.stdout) < 30


def test_cpu_of_children_that_nobody_waits_for(native):
    source = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
while True:
    os.fork() or (sum(range(10**5)), os._exit(0))
    time.sleep(0.01)
"""
    ended = native("exec", "--cpu", "0.3", "--processes", "0", PYTHON, "-Sc", source)
    assert ended.status == "cpu"


@pytest.mark.parametrize(
    ("options", "behaviour", "status"),
    [
        ("", "vector 300", "ok"),
        ("--memory 64M", "array 1000", "memory"),
        ("--memory 64M", "reserve 4096", "ok"),
        ("--time 0.2", "sleep", "wall"),
        ("--output 1k", "print", "output"),
        ("", "abort", "crashed"),
    ],
)
def test_limit_has_only_the_limits_named(native, solutions, options, behaviour, status):
    ended = native("limit", *options.split(), solutions / "dynamic", *behaviour.split())
    assert ended.status == status


def test_limit_on_files(native):
    ended = native("limit", "--files", "1k", "sh", "-c", "seq 9999 > file")
    assert "File too large" in ended.stderr


def test_limit_changes_nothing_else(native, tmp_path):
    script = """pwd; umask; ulimit -a; ls /proc/$$/fd; env --list-signal-handling true 2>&1
        grep -E 'Cap|NoNew|Seccomp|Tracer|NSpgid|NSsid' /proc/self/status
        env | grep -Ev '^(LD_PRELOAD|STOCKADE_)' | cksum"""
    shell = ["sh", "-c", script]
    with (tmp_path / "inherited").open("w") as file:
        passed = {"pass_fds": [file.fileno()]}
        expected = subprocess.check_output(shell, cwd=tmp_path, env=os.environ, text=True, **passed)
        assert native("limit", "--memory", "64M", *shell, **passed).stdout == expected


def test_limit_leaves_the_network(native):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"import socket; socket.create_connection({server.getsockname()})"
        assert native("limit", "--memory", "64M", PYTHON, "-c", source).status == "ok"


@pytest.mark.parametrize(
    ("subcommand", "number"), [("limit", signal.SIGTERM), ("exec", signal.SIGINT)]
)
def test_signals_are_passed_on(command, subcommand, number):
    source = f"""
import signal, sys, time
signal.signal({number:d}, lambda *_: sys.exit(9))
print(flush=True), time.sleep(600)
"""
    with subprocess.Popen(
        [command, subcommand, "--time", "60", PYTHON, "-c", source],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        run.stdout.readline()
        run.send_signal(number)
        assert run.wait() == 9


def test_the_library_is_found_beside_an_installed_copy(programs, solutions, tmp_path):
    installed = tmp_path / "a folder: anywhere"
    installed.mkdir()
    for name in ("stockade", "stockade-keeper"):
        shutil.copy(programs / name, installed)
    call = [installed / "stockade", "exec", "--memory", "8M", solutions / "dynamic", "vector", "9"]
    without = subprocess.run(call, capture_output=True, text=True, check=False)
    assert "cannot find libstockade-malloc.so" in without.stderr
    shutil.copy(programs.parent / "lib/libstockade-malloc.so", installed)
    assert (
        "std::bad_alloc" in subprocess.run(call, capture_output=True, text=True, check=False).stderr
    )
