"""What a program sees of files. tests/sandbox/ goes into the virtual tree's details."""

import pytest


def error_of(statement):
    return (
        f"import errno, os\ntry: {statement}\nexcept OSError as e: print(errno.errorcode[e.errno])"
    )


@pytest.fixture
def shown(tmp_path):
    (tmp_path / "secret").write_text("outside")
    folder = tmp_path / "shown"
    folder.mkdir()
    (folder / "note").write_text("inside")
    return folder


def test_the_tree_starts_with_an_empty_tmp(output):
    code = "import os; print(os.getcwd(), os.listdir('/'), os.listdir())"
    assert output("-c", code) == "/tmp ['tmp'] []\n"


def test_a_script_sees_only_itself(output, shown):
    code = "import os; print(os.listdir(os.path.dirname(__file__)), os.listdir('/tmp'))"
    (shown / "look.py").write_text(code)
    assert output("shown/look.py") == "['look.py'] []\n"


def test_pypys_recipe(output, shown):
    (shown / "helper.py").write_text("text = open('note').read()")
    (shown / "script.py").write_text("import helper; print(helper.text)")
    assert output("--tmp=shown", "--heapsize=64m", "--timeout=5", "/tmp/script.py") == "inside\n"


@pytest.mark.parametrize(
    ("mode", "printed", "left"),
    [("ro", "EROFS", "inside"), ("rw", "inside!", "inside!"), ("overlay", "inside!", "inside")],
)
def test_mount_modes(output, shown, mode, printed, left):
    code = error_of("open('/m/note', 'a').write('!'); print(open('/m/note').read())")
    assert output("--mount", f"shown:/m:{mode}", "-c", code) == printed + "\n"
    assert (shown / "note").read_text() == left


def test_a_single_file_is_written_by_the_end(output, shown):
    output("--mount", "shown/note:/out.txt:rw", "-c", "open('/out.txt', 'w').write('new')")
    assert (shown / "note").read_text() == "new"


def test_a_link_does_not_lead_outside(output, shown):
    (shown / "link").symlink_to(shown.parent / "secret")
    assert output("--mount", "shown:/m", "-c", error_of("open('/m/link')")) == "ENOENT\n"


@pytest.mark.parametrize("folder", ["/tmp", "/m"])
def test_the_file_quota(output, shown, folder):
    def write(size):
        code = error_of(f"f = open('{folder}/big', 'wb'); f.write(bytes({size})); f.close()")
        return output("--files", "100k", "--mount", "shown:/m:rw", "-c", code)

    assert write(102400) == ""
    assert write(102401) == "ENOSPC\n"


def test_the_file_half_of_os(output):
    code = """if True:
        import os
        os.makedirs("a/b")
        with open("a/b/c", "w") as file:
            file.write("x" * 300_000)
        os.symlink("b/c", "a/link")
        os.utime("a/link", (1, 2))
        os.chmod("a/b/c", 0o600)
        os.rename("a", "z")
        os.chdir("z")
        info = os.stat("link")
        print(os.getcwd(), os.readlink("link"), info.st_size, info.st_mtime, oct(info.st_mode))
        print([(each.name, each.is_symlink()) for each in os.scandir()], len(open("link").read()))
    """
    assert output("-c", code).splitlines() == [
        "/tmp/z b/c 300000 2.0 0o100600",
        "[('b', False), ('link', True)] 300000",
    ]
