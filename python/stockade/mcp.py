"""`stockade-mcp`: an MCP server, on standard input and output, with one tool that runs Python."""

import argparse
import asyncio
import sys
from typing import TYPE_CHECKING, Unpack

from stockade._errors import StockadeError
from stockade._jail import jail
from stockade._native import VERSION
from stockade._options import JailOptions
from stockade._result import Result

if TYPE_CHECKING:
    from mcp.server import MCPServer

_LONGEST_PART = 20_000
_DESCRIPTION = """\
Runs Python 3.11 in a sandbox, and returns what it printed and the value of its final expression.
Variables, imports and the files in /tmp last from call to call, unless `reset` is true. It has the
standard library and top-level `await`, but no network or subprocesses. Memory and time are limited.
"""


def make_server(**options: Unpack[JailOptions]) -> "MCPServer":
    """A server for one client: all of its calls share a jail, which takes these options."""
    from mcp.server import MCPServer
    from mcp.types import CallToolResult, TextContent

    server = MCPServer("stockade", version=VERSION)
    current = jail(**options)
    turns = asyncio.Lock()
    where = "".join(f"\nThe user's files are at {guest}." for guest in options.get("mounts") or ())

    @server.tool(description=_DESCRIPTION + where)
    async def run_python(code: str, reset: bool = False) -> CallToolResult:
        nonlocal current
        async with turns:
            if reset or not current.alive:
                current.close()
                current = jail(**options)
            result = await current.run_async(code)
            text = _report(result)
            if not current.alive:
                text += "\nThe sandbox has ended; the next call starts with no variables."
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=not result.ok)

    return server


def _report(result: Result) -> str:
    error = result.error
    parts = {
        "stdout": result.stdout,
        "stderr": result.stderr,
        "value": "" if result.value is None else result.text,
        "error": (error.traceback or f"{error.type}: {error.message}") if error else "",
    }
    shown = [f"{name}:\n{_shortened(text.rstrip())}" for name, text in parts.items() if text]
    return "\n\n".join(shown) or "It ran, with no output."


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_PART:
        return text
    half = _LONGEST_PART // 2
    return f"{text[:half]}\n[{len(text) - _LONGEST_PART} characters left out]\n{text[-half:]}"


def _mount(text: str) -> tuple[str, tuple[str, str]]:
    host, colon, rest = text.rpartition(":/")
    if not host or not colon:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST:GUEST[:ro|rw|overlay]")
    guest, _, mode = rest.partition(":")
    return "/" + guest, (host, mode or "ro")


def main() -> None:
    parser = argparse.ArgumentParser(prog="stockade-mcp", description=__doc__)
    add = parser.add_argument
    add("--memory", metavar="SIZE", help="default: 256M")
    add("--cpu", metavar="SECONDS", dest="cpu_per_call", help="for each call; default: 10")
    add("--time", metavar="SECONDS", dest="time_per_call", help="for each call; default: 60")
    add("--output", metavar="SIZE", help="for each call; default: 64M")
    add("--files", metavar="SIZE", dest="file_limit", help="default: 64M")
    add("--mount", metavar="HOST:GUEST[:ro|rw|overlay]", action="append", default=[], type=_mount)
    add("--path", metavar="GUEST", action="append", default=[], help="a folder for sys.path")
    options = vars(parser.parse_args())
    try:
        server = make_server(mounts=dict(options.pop("mount")), **options)
    except ModuleNotFoundError as error:
        sys.exit(f"stockade-mcp: {error}; install the package with its extra, as stockade[mcp]")
    except (ValueError, OSError, StockadeError) as error:
        parser.error(str(error))
    server.run("stdio")


if __name__ == "__main__":
    main()
