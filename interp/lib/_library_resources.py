"""Shows the files of the compiled library to importlib.resources."""

import io
from collections.abc import Iterator
from importlib.resources.abc import Traversable, TraversableResources
from typing import Any


class LibraryPath(Traversable):
    def __init__(self, loader: Any, path: str) -> None:
        self._loader = loader
        self._path = path

    def __str__(self) -> str:
        return self._path

    @property
    def name(self) -> str:
        return self._path.rpartition("/")[2]

    def _below(self) -> list[str]:
        folder = self._path + "/"
        return [path.removeprefix(folder) for path in self._loader.list_files(folder)]

    def is_dir(self) -> bool:
        return bool(self._below())

    def is_file(self) -> bool:
        return self._path in self._loader.list_files(self._path)

    def iterdir(self) -> Iterator["LibraryPath"]:
        return map(self.joinpath, sorted({path.partition("/")[0] for path in self._below()}))

    def joinpath(self, *descendants: Any) -> "LibraryPath":
        return LibraryPath(self._loader, "/".join([self._path, *map(str, descendants)]))

    def read_bytes(self) -> bytes:
        return bytes(self._loader.get_data(self._path))

    def read_text(self, encoding: str | None = None) -> str:
        return io.TextIOWrapper(io.BytesIO(self.read_bytes()), encoding).read()

    def open(self, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if mode not in ("r", "rb"):
            raise ValueError(f"Invalid mode value {mode!r}, only 'r' and 'rb' are supported")
        stream = io.BytesIO(self.read_bytes())
        return stream if mode == "rb" else io.TextIOWrapper(stream, *args, **kwargs)


class LibraryResources(TraversableResources):
    def __init__(self, loader: Any, module_path: str) -> None:
        self._folder = LibraryPath(loader, module_path.rpartition("/")[0])

    def files(self) -> LibraryPath:
        return self._folder
