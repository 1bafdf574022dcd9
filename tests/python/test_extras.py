"""map, Dask, smolagents and MCP, each against the real library; and the manual's examples."""

import asyncio
import os
import pickle
import re
import signal
import sys
from pathlib import Path

import pytest
import stockade
from stockade import Job

JOBS = [
    "1 + 1",
    Job("x * 2", {"x": 21}),
    {"code": "while True: pass", "cpu": 0.05},
    "print('so far'); {}['k']",
    Job(["echo", "native"]),
    Job(["no-such-program"]),
    "object()",
    *["import os; os.urandom(8)"] * 2,
]


def check(results):
    statuses = [result.status for result in results]
    assert statuses == ["ok", "ok", "cpu", "error", "ok", None, "ok", "ok", "ok"]
    assert (results[0].value, results[1].value, results[4].stdout) == (2, 42, "native\n")
    assert isinstance(results[2].error, stockade.CPULimitError)
    assert isinstance(results[3].error, KeyError) and results[3].error.stdout == "so far\n"
    assert results[7].value != results[8].value


def test_map(capsys):
    results = stockade.map(pickle.loads(pickle.dumps(JOBS)), progress=True)
    check(pickle.loads(pickle.dumps(results)))
    assert "9/9" in capsys.readouterr().err
    with pytest.raises(ValueError, match="memory"):
        stockade.map([Job("1", memory="lots")])


@pytest.mark.slow
def test_map_on_dask():
    from distributed import Client, LocalCluster

    settings = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        check(stockade.map(JOBS, executor=client, progress=True))


def test_smolagents():
    from smolagents import ChatMessage, CodeAgent, Model, tool
    from stockade.smolagents import StockadeExecutor

    @tool
    def price(name: str) -> int:
        """Gives a price.

        Args:
            name: What to buy.
        """
        return len(name)

    steps = [
        "total = price(name='tea') * count; print('total', total); 1 / 0",
        "while True: pass",
        "try:\n    final_answer({'total': total})\nexcept Exception:\n    final_answer('caught')",
    ]

    class Script(Model):
        def generate(self, messages, **options):
            return ChatMessage(role="assistant", content=f"<code>{steps.pop(0)}</code>")

    executor = StockadeExecutor(cpu_per_call=0.2)
    with CodeAgent([price], Script(), executor=executor, verbosity_level=-1) as agent:
        assert agent.run("Buy tea.", additional_args={"count": 2}) == {"total": 6}
        first, second = agent.memory.steps[1:3]
        assert "total 6" in first.observations and "ZeroDivisionError" in str(first.error)
        assert "CPULimitError" in str(second.error)
        os.kill(executor.jail.pid, signal.SIGKILL)
        assert executor.jail.run("1").status == "crashed"
        assert executor("price('milk') * count").output == 8
    assert not executor.jail.alive


def test_mcp(tmp_path):
    from mcp import Client, StdioServerParameters

    (tmp_path / "a.txt").write_text("tea")
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "stockade.mcp", "--cpu", "0.2", "--mount", f"{tmp_path}:/data"],
        env={"PYTHONPATH": os.environ["PYTHONPATH"]},
    )

    async def main():
        async with Client(server) as client:

            async def call(code, **more):
                result = await client.call_tool("run_python", {"code": code, **more})
                return result.is_error, result.content[0].text

            assert [tool.name for tool in (await client.list_tools()).tools] == ["run_python"]
            code = "x = open('/data/a.txt').read(); print(x); len(x)"
            assert await call(code) == (False, "stdout:\ntea\n\nvalue:\n3")
            failed, text = await call("while True: pass")
            assert failed and "CPULimitError" in text
            assert await call("x") == (False, "value:\n'tea'")
            assert len((await call("print('x' * 10**6)"))[1]) < 30_000
            assert "NameError" in (await call("x", reset=True))[1]

    asyncio.run(main())


MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
EXAMPLES = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manual(python, example):
    """A comment that starts with `#>` is a line of the example's output."""
    assert python(example).splitlines() == re.findall(r"#> (.*)", example)
