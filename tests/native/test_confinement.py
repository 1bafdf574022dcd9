"""Each protection of `stockade exec`, on this kernel's Landlock and on Linux 5.15's.

Every file, server and process that a program reaches for here is the test's own.
"""

import contextlib
import os
import pty
import signal
import socket
import subprocess
from pathlib import Path

import pytest

PYTHON = "/usr/bin/python3"
PRELUDE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, struct, subprocess, sys, threading, time
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
"""
DENIED = "Permission denied"
NOT_PERMITTED = "Operation not permitted"
MISSING = "Function not implemented"
FULL = "No space left on device"


@pytest.fixture(params=["1", "9"], ids=["oldest", "newest"])
def python(native, request):
    """Runs Python source in CPython under `stockade exec OPTIONS...`."""

    def python(source, *options, **settings):
        env = {"STOCKADE_TEST_LANDLOCK_VERSION": request.param, "SECRET": "hidden"}
        return native("exec", *options, PYTHON, "-Sc", PRELUDE + source, env=env, **settings)

    return python


def assert_refused(ended, message):
    assert ended.status == "error", ended.stderr
    assert message in ended.stderr.splitlines()[-1]


def assert_prints(ended, text):
    assert (ended.status, ended.stdout) == ("ok", text + "\n"), ended.stderr


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "file").write_text("secret")
    return folder


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as process:
        yield process
        process.kill()


@pytest.mark.parametrize("source", ["open(folder + '/file')", "os.listdir(folder)"])
def test_reading_needs_permission(python, outside, source):
    source = f"folder = '{outside}'; {source}; print('read')"
    assert_refused(python(source), DENIED)
    assert_refused(python(source, "--cwd", outside), DENIED)
    assert_prints(python(source, "--allow-read", outside), "read")


@pytest.mark.parametrize(
    "source",
    [
        "open(path, 'a').write('more')",
        "open(path + '2', 'w')",
        "os.mkdir(path + '2')",
        "os.unlink(path)",
        "os.rename(path, path + '2')",
        "os.truncate(path, 0)",
        "os.chmod(path, 0o777)",
        "os.fchmod(os.open(path, os.O_RDONLY), 0o777)",
        "os.symlink(path, 'link'); os.chmod('link', 0o777)",
        "os.chown(path, os.getuid(), os.getgid())",
        "os.utime(path, (1, 1))",
    ],
)
def test_changing_needs_permission(python, outside, source):
    def state():
        return [(path, path.stat()[:7], path.stat().st_ctime_ns) for path in outside.iterdir()]

    before = state()
    source = f"path = '{outside}/file'; {source}; print('changed')"
    assert_refused(python(source, "--allow-read", outside), DENIED)
    assert state() == before
    assert_prints(python(source, "--allow-write", outside), "changed")
    assert state() != before or "chown" in source


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("os.open(path, os.O_RDONLY | os.O_TRUNC)", DENIED),
        ("os.link(path, 'mine')", "Invalid cross-device link"),
        ("os.setxattr(path, 'user.mark', b'1')", "Operation not supported"),
        ("os.open('mine', os.O_CREAT, 0o4755)", NOT_PERMITTED),
        ("open('mine', 'w'); os.chmod('mine', 0o4755)", NOT_PERMITTED),
        ("os.memfd_create('uncharged')", MISSING),
        ("checked(libc.shmget(0, 0, 0))", MISSING),
        ("checked(libc.unshare(0))", MISSING),
        ("checked(libc.prctl(22, 1, 0, 0, 0))", MISSING),
    ],
)
def test_side_doors(python, outside, source, message):
    assert_refused(python(f"path = '{outside}/file'; {source}", "--allow-read", outside), message)
    assert (outside / "file").read_text() == "secret"


def test_private_folder_is_usable_and_then_gone(python):
    ended = python("""
assert os.path.samefile('.', os.environ['HOME']) and os.environ['HOME'] == os.environ['TMPDIR']
print(os.getcwd())
open('file', 'w').close()
os.chmod('file', 0o604), os.truncate('file', 3), os.utime('file', (5, 7))
status = os.stat('file')
assert (status.st_mode & 0o777, status.st_mtime, status.st_size) == (0o604, 7, 3)
os.mkdir('locked'), open('locked/file', 'w').close(), os.chmod('locked', 0)
for _ in range(3000):
    os.mkdir('deeper'), os.chdir('deeper')
""")
    assert ended.status == "ok", ended.stderr
    assert not Path(ended.stdout.strip()).parent.exists()


def test_nothing_is_inherited(python, outside):
    source = "print(os.environ.get('SECRET'), os.environ['GIVEN'])"
    assert_prints(python(source, "--env", "GIVEN=a=b"), "None a=b")
    with (outside / "file").open() as file:
        ended = python(f"os.read({file.fileno()}, 9)", pass_fds=[file.fileno()])
    assert_refused(ended, "Bad file descriptor")
    source = "print(open('/proc/self/status').read().split('CapPrm:')[1].split()[0])"
    assert_prints(python(source), "0" * 16)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_no_network(python, family, kind):
    with socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "")
        if kind == socket.SOCK_STREAM:
            server.listen()
        source = f"socket.socket({family:d}, {kind:d}).connect({server.getsockname()!r})"
        assert_refused(python(source), DENIED)


def test_only_connected_socket_pairs(python):
    assert_prints(python("a, b = socket.socketpair(); a.send(b'x'); print(b.recv(1))"), "b'x'")
    assert_refused(python("socket.socketpair(type=socket.SOCK_DGRAM)"), MISSING)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("os.kill(target, signal.SIGKILL)", NOT_PERMITTED),
        ("os.killpg(target, signal.SIGKILL)", NOT_PERMITTED),
        ("checked(libc.tgkill(target, target, 9))", NOT_PERMITTED),
        ("checked(libc.sigqueue(target, 9, 0))", NOT_PERMITTED),
        ("os.pidfd_open(target)", NOT_PERMITTED),
        ("fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, target)", MISSING),
        ("resource.prlimit(target, resource.RLIMIT_CPU, (0, 0))", NOT_PERMITTED),
        ("os.setpriority(os.PRIO_PROCESS, target, 19)", NOT_PERMITTED),
        ("os.sched_setaffinity(target, {0})", NOT_PERMITTED),
        ("checked(libc.ptrace(16, target, 0, 0))", NOT_PERMITTED),
        ("checked(libc.process_vm_readv(target, 0, 0, 0, 0, 0))", NOT_PERMITTED),
        ("open(f'/proc/{target}/mem')", DENIED),
        ("open(f'/proc/{target}/cmdline')", DENIED),
        ("os.kill(os.getppid(), 0)", NOT_PERMITTED),
    ],
)
def test_outside_processes_are_out_of_reach(python, bystander, source, message):
    assert_refused(python(f"target = {bystander.pid}; {source}"), message)
    assert bystander.poll() is None


def test_signals_work_within_the_tree(python):
    ended = python("""
child = subprocess.Popen(['sleep', '600'], start_new_session=True)
child.send_signal(signal.SIGSTOP)
assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
child.send_signal(signal.SIGCONT)
os.killpg(child.pid, signal.SIGTERM)
print(child.wait())
""")
    assert_prints(ended, "-15")


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("os.fork() or time.sleep(600)", "Resource temporarily unavailable"),
        ("os.fork() or os._exit(0)", "Resource temporarily unavailable"),
        ("threading.Thread(target=signal.pause, daemon=True).start()", "can't start new thread"),
    ],
    ids=["processes", "zombies", "threads"],
)
def test_cap_on_processes(python, start, message):
    ended = python(f"for i in range(20): {start}; print(i, flush=True)", "--processes", "5")
    assert_refused(ended, message)
    assert ended.stdout.split() == ["0", "1", "2", "3"]


def test_cap_holds_when_all_fork_at_once(python):
    source = """
for _ in range(8):
    try:
        os.fork()
    except BlockingIOError:
        pass
os.write(1, b'.'), time.sleep(600)
"""
    ended = python(source, "--processes", "20", "--time", "1")
    assert ended.status == "wall"
    assert len(ended.stdout) <= 20


def test_ended_processes_free_their_places(python):
    source = "print(sum(subprocess.call('true') == 0 for _ in range(30)))"
    assert_prints(python(source, "--processes", "2"), "30")


def test_file_limit_covers_one_file_or_many(python):
    source = "for i in range({}): f = open(str(i), 'wb'); f.write(bytes({} << 10)); f.close()"
    assert python(source.format(1, 1024), "--files", "1M").status == "ok"
    assert_refused(python(source.format(1, 1025), "--files", "1M"), FULL)
    assert python(source.format(100, 10), "--files", "1M").status == "ok"
    assert_refused(python(source.format(110, 10), "--files", "1M"), FULL)
    assert_refused(python("for i in range(9999): os.mkdir(str(i))", "--files", "1M"), FULL)
    assert_refused(python("open('f', 'w'); os.truncate('f', 2 << 20)", "--files", "1M"), FULL)


def test_shared_mappings_count_even_when_unmapped_from_view(python):
    source = "kept = [mmap.mmap(-1, 20 << 20, mmap.MAP_SHARED | 0x4000) for _ in range(4)]"
    ended = python(source, "--memory", "64M")
    assert ended.status == "memory"
    assert "Cannot allocate memory" in ended.stderr
    source = "for _ in range(9): mmap.mmap(-1, 20 << 20).close()"
    assert python(source, "--memory", "64M").status == "ok"


def test_a_spoiled_ledger_gains_nothing(python, solutions):
    program = solutions / "dynamic"
    source = f"""
ledger = os.environ['STOCKADE_LEDGER']
os.execve('/bin/sh', ['sh', '-c', f': > {{ledger}}; {program} vector 200'], {{}})
"""
    assert python(source, "--memory", "64M", "--allow-read", program).status == "memory"


def is_running(process):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ")[-1][0] not in "ZX"
    return False


DAEMON = """
reader, writer = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN), signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.write(writer, b'%d' % os.getpid())
        time.sleep(600)
    os._exit(0)
print(int(os.read(reader, 20)), os.getpid(), os.getppid(), os.getcwd(), flush=True)
"""


@pytest.mark.parametrize(("ending", "status"), [("", "ok"), ("while True: pass", "cpu")])
def test_nothing_is_left_running(python, ending, status):
    ended = python(DAEMON + ending, "--cpu", "0.5")
    assert ended.status == status
    assert not any(Path("/proc", process).exists() for process in ended.stdout.split()[:3])


@pytest.mark.parametrize("victim", ["stockade", "keeper"])
def test_nothing_is_left_when_stockade_is_killed(command, tmp_path, eventually, victim):
    with subprocess.Popen(
        [command, "exec", PYTHON, "-c", PRELUDE + DAEMON + "time.sleep(600)"],
        stdout=subprocess.PIPE,
        env={"TMPDIR": tmp_path},
        text=True,
    ) as run:
        daemon, first, keeper, folder = run.stdout.readline().split()
        os.kill(run.pid if victim == "stockade" else int(keeper), signal.SIGKILL)
    eventually(lambda: not any(map(is_running, (daemon, first, keeper))))
    if victim == "stockade":
        assert not Path(folder).exists()
    else:
        assert run.returncode == 134


def test_a_terminal_is_never_handed_over_and_waiting_for_it_is_free(command, eventually):
    source = "import os; print(os.isatty(0), os.isatty(1), input(), '\\x1b[2J')"
    ours, theirs = pty.openpty()
    arguments = [command, "exec", "--time", "2", PYTHON, "-Sc", source]
    with subprocess.Popen(arguments, stdin=theirs, stdout=theirs) as run:
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(2.5)
        os.write(ours, b"typed\n")
    assert run.returncode == 0
    shown = bytearray()
    eventually(lambda: shown.extend(os.read(ours, 999)) or b"[2J" in shown)
    assert rb"False False typed \x1b[2J" in shown
    os.close(ours)
    os.close(theirs)


def test_without_landlock_exec_refuses_and_the_doctor_says_why(native, command, tmp_path):
    old = {"STOCKADE_TEST_LANDLOCK_VERSION": "0"}
    ended = native("exec", "--allow-write", ".", "touch", tmp_path / "ran", env=old)
    assert (ended.status, ended.exit_code) == (None, 125)
    assert "Landlock is missing" in ended.message
    assert not (tmp_path / "ran").exists()
    doctor = subprocess.run([command, "doctor"], env=old, capture_output=True, check=False)
    assert doctor.returncode == 1
    assert f"stockade exec   does not work: {ended.message}".encode() in doctor.stdout
    assert b"stockade limit  works" in doctor.stdout


def test_doctor(command):
    findings = subprocess.check_output([command, "doctor"], text=True)
    assert "Landlock        version" in findings
    assert findings.count("works, with") == 3
