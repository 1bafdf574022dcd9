"""A host that runs untrusted plug-ins over its orders: stockade run examples/plugin_host.py"""

from typing import Any

from stockade import JailError, LimitError, guard, jail

ORDERS = [{"item": "tea", "cents": 450}, {"item": "cake", "cents": 700}]

PLUGINS = {
    "total": """
import statistics

def report(orders, log):
    log(f"looking at {len(orders)} orders")
    return f"mean {statistics.mean(order['cents'] for order in orders)}"
""",
    "vandal": "def report(orders, log): orders[0]['cents'] = 0",
    "thief": "def report(orders, log): return open('/etc/passwd').read()",
    "snoop": "def report(orders, log): return str(log.__globals__)",
    "glutton": "def report(orders, log): return 'x' * 10**9",
    "sleeper": "def report(orders, log):\n    while True: pass",
}


class Plugin:
    """One plug-in, in a jail of its own."""

    def __init__(self, name: str, source: str) -> None:
        self.name = name
        self.jail = jail(memory=20_000_000, cpu=2, time=30)
        self.jail.execute(source)

    def log(self, line: object) -> None:
        """Runs with the host's rights, so it trusts nothing about its argument."""
        if type(line) is not str:
            raise TypeError("log() takes a str")
        print(f"  {self.name} says {line[:80]!r}")

    def report(self, orders: list[dict[str, Any]]) -> str:
        inputs = {"orders": guard(orders), "log": guard(self.log, call="outside")}
        # The call and the conversion both happen in the jail: only a scalar comes out.
        text: str = self.jail.execute("str(report(orders, log))", inputs=inputs, cpu=0.1)
        if type(text) is not str:
            raise TypeError("the report is not a str")
        return text


for name, source in PLUGINS.items():
    try:
        print(f"{name}: {Plugin(name, source).report(ORDERS)!r}")
    except JailError as error:
        print(f"{name}: {error}")
    except (LimitError, MemoryError) as error:
        print(f"{name}: stopped by {type(error).__name__}")
print(ORDERS)
