"""A jail's virtual tree as a mapping."""

import os
from collections.abc import Iterator, MutableMapping

from stockade import _native
from stockade._options import Data, Path, bytes_of

_NO_SUCH_FILE = (FileNotFoundError, IsADirectoryError, NotADirectoryError)


class Files(MutableMapping[str, bytes]):
    """Paths to contents. It lists the files in memory, and reaches any that the program can."""

    def __init__(self, jail: _native.Jail) -> None:
        self._jail = jail

    def __getitem__(self, path: Path) -> bytes:
        try:
            return self._jail.read_file(os.fsencode(path))
        except _NO_SUCH_FILE:
            raise KeyError(path) from None

    def __setitem__(self, path: Path, content: Data) -> None:
        self._jail.write_file(os.fsencode(path), bytes_of(content, "a file's content"))

    def __delitem__(self, path: Path) -> None:
        try:
            self._jail.remove_file(os.fsencode(path))
        except _NO_SUCH_FILE:
            raise KeyError(path) from None

    def __iter__(self) -> Iterator[str]:
        return map(os.fsdecode, self._jail.list_files())

    def __len__(self) -> int:
        return len(self._jail.list_files())

    def __repr__(self) -> str:
        return f"<Files {list(self)}>"
