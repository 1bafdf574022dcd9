"""An executor for smolagents: `CodeAgent(tools, model, executor=StockadeExecutor())`."""

from typing import Any, Unpack

from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor
from smolagents.utils import truncate_content

from stockade._jail import jail
from stockade._options import JailOptions
from stockade._pool import Pool
from stockade._proxy import Proxy

# `final_answer` ends the step, and a program's `except Exception` must not stop it.
_FINAL_ANSWER = """
class _FinalAnswer(BaseException): pass

def final_answer(*arguments, _tool=final_answer, **keywords):
    _tool(*arguments, **keywords)
    raise _FinalAnswer
"""


class StockadeExecutor(PythonExecutor):  # type: ignore[misc]
    """Runs an agent's code in one jail, which takes the options of `stockade.jail`.

    Tools run in the host. If the worker dies, the next step gets a new jail with the same tools and
    variables.
    """

    def __init__(
        self,
        *,
        max_print_outputs_length: int = 50_000,
        pool: Pool | None = None,
        **options: Unpack[JailOptions],
    ) -> None:
        self.state = {"_print_outputs": ""}  # where an agent finds the output of a failed step
        self.jail = jail(pool=pool, **options)
        self._longest_log = max_print_outputs_length
        self._pool, self._options = pool, options
        self._tools: dict[str, Any] = {}
        self._variables: dict[str, Any] = {}
        self._answers: list[object] = []

    def send_tools(self, tools: dict[str, Any]) -> None:
        current = self._living_jail()
        self._tools = tools
        for name, tool in tools.items():
            current.define(name, self._give_answer if name == "final_answer" else tool)
        if "final_answer" in tools:
            current.execute(_FINAL_ANSWER)

    def send_variables(self, variables: dict[str, Any]) -> None:
        self._living_jail().execute("", variables)
        self._variables.update(variables)

    def __call__(self, code_action: str) -> CodeOutput:
        self._answers.clear()
        result = self._living_jail().run(code_action)
        logs = truncate_content(result.stdout + result.stderr, self._longest_log)
        self.state["_print_outputs"] = logs
        if self._answers:
            return CodeOutput(self._answers.pop(), logs, is_final_answer=True)
        if result.error:
            error = result.error
            raise InterpreterError(error.traceback or f"{error.type}: {error.message}")
        # The agent only prints a step's value, and printing a container may never end.
        is_scalar = result.value is None or isinstance(result.value, str | float | int)
        return CodeOutput(result.value if is_scalar else result.text, logs, is_final_answer=False)

    def cleanup(self) -> None:
        self.jail.close()

    def _give_answer(self, *arguments: object, **keywords: object) -> None:
        answer = self._tools["final_answer"](*arguments, **keywords)
        self._answers[:] = [str(answer) if type(answer) is Proxy else answer]

    def _living_jail(self) -> jail:
        if not self.jail.alive:
            self.jail.close()
            self.jail = jail(pool=self._pool, **self._options)
            self.jail.execute("", self._variables)
            self.send_tools(self._tools)
        return self.jail
