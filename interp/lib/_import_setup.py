"""Connects importlib to this interpreter, the first time that a program needs it.

Only source is ever imported: no .pyc file is read or written, and no extension is loaded.
"""

from __future__ import annotations

import _imp
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Such a file is found only to be refused with the reason, and only if no source stands beside it.
_EXTENSION_SUFFIXES = [
    *(f".cpython-3{minor}-x86_64-linux-gnu.so" for minor in range(9, 16)),
    ".abi3.so",
    ".so",
]


class _MissingModuleMessage(str):
    """importlib's "No module named {!r}", which also explains what cannot exist here."""

    def format(self, *args: object, **kwargs: object) -> str:
        return _imp._describe_missing_module(args[0])  # type: ignore[attr-defined,no-any-return]


def _compile_source(loader: Any, fullname: str) -> Any:
    path = loader.get_filename(fullname)
    return loader.source_to_code(loader.get_data(path), path)


def _zip_path_hook(path: str) -> Any:
    if path.startswith("/usr/lib/python3.11"):
        raise ImportError("not a Zip file", path=path)
    import zipimport

    return zipimport.zipimporter(path)


def install(bootstrap: Any, external: Any, library_loader: Any) -> list[Any]:
    """Fills in sys.meta_path and sys.path_hooks, and returns the finders before the paths."""
    bootstrap._setup(sys, _imp)
    bootstrap._bootstrap_external = external
    bootstrap._ERR_MSG = _MissingModuleMessage(bootstrap._ERR_MSG)

    external._set_bootstrap_module(bootstrap)
    external.MAGIC_NUMBER = b"St\r\n"  # so that zipimport passes over CPython's bytecode
    # importlib's frames are left out of tracebacks by their file's name.
    _compile_source.__code__ = _compile_source.__code__.replace(co_filename=external.__file__)
    external.SourceLoader.get_code = _compile_source

    folder_hook = external.FileFinder.path_hook(
        (external.SourceFileLoader, external.SOURCE_SUFFIXES),
        (external.ExtensionFileLoader, _EXTENSION_SUFFIXES),
    )
    finders = [bootstrap.BuiltinImporter, library_loader]
    variables = vars(sys)
    variables.setdefault("meta_path", [*finders, external.PathFinder])
    variables.setdefault("path_hooks", [folder_hook, _zip_path_hook])
    variables.setdefault("path_importer_cache", {})
    return finders
