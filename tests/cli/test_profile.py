"""--profile."""

from xml.etree import ElementTree

BUSY = """
def inner():
    while True:
        sorted(range(50_000), key=abs, reverse=True)
def outer():
    inner()
"""


def test_python_frames_are_joined_with_native_ones(run, tmp_path):
    assert run("--cpu", "0.5", "--profile", "folded", "-c", BUSY + "outer()").status == "cpu"
    stacks = [line.rpartition(" ") for line in (tmp_path / "folded").read_text().splitlines()]
    prefix = "<module> (<string>);outer (<string>);inner (<string>);stockade::py::"
    assert any(frames.startswith(prefix) and "sort" in frames for frames, _, _ in stacks)
    assert not any(";_ZN8stockade2py7binding" in frames for frames, _, _ in stacks)
    assert all(int(count) > 0 for _, _, count in stacks)


def test_names_stay_text_in_the_flame_graph(run, tmp_path):
    code = f"exec(compile({BUSY + 'outer()'!r}, '<script>&\\x1b', 'exec'))"
    run("--cpu", "0.5", "--profile", "graph.svg", "-c", code)
    elements = list(ElementTree.parse(tmp_path / "graph.svg").iter())
    tags = {element.tag.partition("}")[2] for element in elements}
    assert tags == {"svg", "g", "rect", "text", "title"}
    assert any((element.text or "").startswith(r"inner (<script>&\x1b)") for element in elements)
