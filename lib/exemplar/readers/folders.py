"""Finding files among folders: without their clutter, in a person's order, and by the names that a table gives."""

import os
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from exemplar.errors import InputError
from exemplar.readers.names import SILENT, shown_name
from exemplar.records import File

# What systems leave in folders, and what describes one.
LITTER = re.compile(
    r"\.|~\$|.*:(zone\.identifier|encryptable)$"
    r"|(__macosx|(eh)?thumbs\.db|desktop\.ini|icon\r|@eadir|\$recycle\.bin|system volume information)$",
    re.IGNORECASE,
)
CLUTTER = re.compile(rf"{LITTER.pattern}|(readme|licen[cs]e)(\.(txt|md))?$", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """Where files are being taken from."""

    root: Path
    closed: bool  # a table may not name files outside the root
    prefix: str = ""  # the ZIP's name, shown before a file's

    def relative(self, path: Path) -> str:
        return shown_name(Path(os.path.relpath(path, self.root)).as_posix())

    def file(self, path: Path) -> File:
        return File(self.prefix + self.relative(path), path)


class FileFinder:
    """The files that a table names, though their letter case differs or an upload lost their folders."""

    def __init__(self, folder: Path, place: Place, cells: set[str]) -> None:
        self._folder, self._place, self._cells = folder, place, cells
        self._index: dict[str, list[Path]] | None = None
        self._twins: dict[Path, bool] = {}

    def find(self, cell: str) -> Path:
        if not cell:
            raise InputError("the row names no file")
        name = cell.replace("\\", "/")
        path = self._folder / name
        allowed = not self._place.closed or path.resolve().is_relative_to(self._place.root.resolve())
        there = allowed and os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)
        if there and not self._has_twins(path.parent):
            return path
        found = self._loosely().get(_loose(name), [])
        if len(found) > 1:  # they differ only by case
            found = [each for each in found if shown_name(each.as_posix()).endswith(shown_name(f"/{name}"))]
        if there and len(found) != 1:
            return path
        if len(found) != 1:
            raise InputError(f"the file '{cell}' is not with this table")
        return found[0]

    def _has_twins(self, folder: Path) -> bool:
        """Whether `disk_names` had to tell names apart here; a system that ignores case would then give either."""
        if folder not in self._twins:
            self._twins[folder] = any(SILENT in each.name for each in folder.iterdir())
        return self._twins[folder]

    def _loosely(self) -> dict[str, list[Path]]:
        if self._index is None:
            self._index = {}
            depth = max(cell.count("/") for cell in self._cells) if self._cells else 0
            for path in walk(self._folder, min(depth, 4)):
                self._index.setdefault(_loose(path.relative_to(self._folder).as_posix()), []).append(path)
            by_last: dict[str, set[str]] = {}
            for cell in map(_loose, self._cells):
                by_last.setdefault(cell.rpartition("/")[2], set()).add(cell)
            for last, cells in by_last.items():
                if len(cells) == 1 and last in self._index:
                    self._index.setdefault(cells.pop(), self._index[last])
        return self._index


def _loose(name: str) -> str:
    return shown_name(name).casefold().removeprefix("./")


def _entries(folder: Path) -> list[Path]:
    """Without clutter, in the order a person would list them: page2 before page10."""

    def natural(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), shown_name(path.name).casefold()), path.name

    return sorted((path for path in folder.iterdir() if not CLUTTER.match(shown_name(path.name))), key=natural)


def walk(folder: Path, depth: int = 32) -> Iterator[Path]:
    for path in _entries(folder):
        if not path.is_dir():
            yield path
        elif depth and not folder.resolve().is_relative_to(path.resolve()):
            yield from walk(path, depth - 1)


def folder_columns(relative: str, marks: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """label/specimen/file. Anywhere on the way, a folder named in `marks` sets the columns given there instead."""
    folders = PurePosixPath(relative).parts[:-1]
    columns = dict(zip(("label", "specimen"), (name for name in folders if name.casefold() not in marks), strict=False))
    for name in folders:
        columns |= marks.get(name.casefold(), {})
    return columns


def unwrapped(root: Path, marks: Container[str]) -> Path:
    """Zipping a folder of folders wraps it whole, and the wrapper's name is no label."""
    while len(inside := _entries(root)) == 1 and inside[0].is_dir():
        if not any(each.is_dir() and each.name.casefold() not in marks for each in _entries(inside[0])):
            break
        root = inside[0]
    return root
