"""The prompt, and output to a terminal."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time

import pytest


def take_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, arguments):
        self.keyboard, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
        self.child = subprocess.Popen(
            arguments,
            stdin=device,
            stdout=device,
            stderr=device,
            env={"TERM": "xterm"},
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(device)
        self.unread = b""

    def read_until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.keyboard], [], [], 60)[0], self.unread
            self.unread += os.read(self.keyboard, 4096)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def press(self, keys):
        os.write(self.keyboard, keys.encode())

    def enter(self, line, prompt=">>> "):
        """Types a line, and gives what is shown before the next prompt."""
        self.press(line + "\r")
        self.read_until("\n")
        return self.read_until(prompt)


@pytest.fixture
def start(command):
    terminals = []

    def start(*arguments):
        terminals.append(Terminal([command, "run", *arguments]))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.child.kill()
        terminal.child.wait()
        os.close(terminal.keyboard)


def test_control_characters_are_spelled_out(start):
    terminal = start("-c", r"print('\x1b[2J\x9bé'); raise MemoryError('\x1b]0;')")
    assert terminal.read_until("\n") == "\\x1b[2J\\xc2\\x9bé\r"
    terminal.read_until(r"MemoryError: \x1b]0;")


def test_but_not_for_a_file(output):
    assert output("-c", r"print('\x1b[2J')") == "\x1b[2J\n"


def test_waiting_for_a_person_is_not_counted(start):
    terminal = start("--time", "1", "-c", "print(input('name? ') * 2)")
    terminal.read_until("name? ")
    time.sleep(3.5)  # past the limit, and past the controller's margin
    assert terminal.enter("ab", prompt="\r") == "abab"
    assert terminal.child.wait() == 0


def test_blocks_editing_and_history(start):
    terminal = start()
    terminal.read_until(">>> ")
    terminal.enter("def double(x):", prompt="... ")
    terminal.enter("\treturn x * 2", prompt="... ")
    terminal.enter("")
    assert terminal.enter("ouble('é')\x01d") == "'éé'\r\n"
    assert terminal.enter("\x1b[A * 2") == "'éééé'\r\n"
    terminal.press("\x04")
    assert terminal.child.wait() == 0


def test_the_prompt_survives_limits_and_ctrl_c(start):
    terminal = start("--cpu", "0.3", "--memory", "16M", "--output", "1k")
    terminal.read_until(">>> ")
    terminal.enter("kept = 7")
    assert "CPULimitError" in terminal.enter("sum(range(10 ** 15))")
    assert "MemoryError" in terminal.enter("bytes(1 << 30)")
    assert "OutputLimitError" in terminal.enter("print('x' * 5000)")
    terminal.press("half a line")
    terminal.read_until("half a line")
    terminal.press("\x03")
    assert "KeyboardInterrupt" in terminal.read_until(">>> ")
    assert terminal.enter("kept") == "7\r\n"
    terminal.press("raise SystemExit(4)\r")
    assert terminal.child.wait() == 4


def test_statements_from_a_pipe(run):
    result = run("--cpu", "0.3", stdin=b"x = 2\nwhile True: pass\n\nif x:\n  x * 21")
    assert (result.exit_code, result.stdout) == (0, "42\n")
    assert "CPULimitError" in result.stderr
