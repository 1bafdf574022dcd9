"""The second guest, examples/lua."""

import subprocess

import pytest


@pytest.fixture
def lua(programs, tmp_path):
    def lua(code):
        arguments = [programs / "run-lua", code, tmp_path]
        return subprocess.run(arguments, capture_output=True, text=True, timeout=60)

    return lua


def test_it_reads_the_virtual_tree_and_no_more(lua, tmp_path):
    (tmp_path / "note").write_text("tea")
    assert lua("print(readfile('/data/note'):upper(), 6 * 7)").stdout == "TEA\t42\n"
    assert "No such file" in lua(f"readfile('{tmp_path}/note')").stderr


@pytest.mark.parametrize(
    ("code", "exit_code", "message"),
    [
        ("error('oh')", 1, "error: code:1: oh"),
        ("error('not enough memory', 0)", 1, "error: not enough memory"),
        ("local s = 'x' while true do s = s .. s end", 137, "memory: not enough memory"),
        ("while true do pcall(function() while true do end end) end", 152, "cpu: out of CPU time"),
        ("('a'):rep(99):find(('a*'):rep(40) .. 'b')", 152, "cpu: killed after"),
    ],
)
def test_endings(lua, code, exit_code, message):
    result = lua(f"print('before'); {code}")
    assert (result.returncode, result.stdout) == (exit_code, "before\n")
    assert result.stderr.startswith(message)
