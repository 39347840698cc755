"""From the paths that a user gives (files, folders, ZIPs, tables that list files) to measurements."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.measuring import Item, Rereader
from exemplar.readers.archives import unpack
from exemplar.readers.grids import TABLE_ENDINGS
from exemplar.readers.tables import Table, column_name, has_heading, read_table
from exemplar.readers.units import DEPTH_COLUMN
from exemplar.records import File, Measurement

Paths = str | Path | Sequence[str | Path]

# What systems leave in folders, and what describes one.
LITTER = re.compile(
    r"\.|~\$|.*:(zone\.identifier|encryptable)$"
    r"|(__macosx|(eh)?thumbs\.db|desktop\.ini|icon\r|@eadir|\$recycle\.bin|system volume information)$",
    re.IGNORECASE,
)
CLUTTER = re.compile(rf"{LITTER.pattern}|(readme|licen[cs]e)(\.(txt|md))?$", re.IGNORECASE)
GENUINE_FOLDERS = {"genuine": "yes", "forged": "no"}
PART = "exemplar_part"  # in an export: the row, page or spectrum of the file


@dataclass(frozen=True)
class Place:
    """Where files are being taken from."""

    root: Path
    closed: bool  # a table may not name files outside the root
    prefix: str = ""  # the ZIP's name, shown before a file's

    def relative(self, path: Path) -> str:
        return unicodedata.normalize("NFC", Path(os.path.relpath(path, self.root)).as_posix())

    def file(self, path: Path) -> File:
        return File(self.prefix + self.relative(path), path)


class Intake:
    """The measurements under some paths, with an error in the place of each bad one.

    `stated` columns hold for all of them unless a table's cell says otherwise. Keep this object while their files
    are needed: it owns what was unpacked.
    """

    def __init__(self, lab: Lab, kind: Kind, paths: Paths, stated: Mapping[str, object]) -> None:
        self.kind, self.scratch = kind, Scratch(lab)
        self.tables: list[File] = []
        self._rereader = Rereader(kind)
        self._used: dict[Path, File] = {}
        self._file_columns = [option.name for option in kind.columns if option.type == "file"]
        given = {column_name(name): str(value).strip() for name, value in stated.items() if value is not None}
        self.stated = {name: value for name, value in given.items() if value and name != "file"}
        self._attached: dict[str, File] = {}
        for name in self.stated.keys() & self._file_columns:
            path = Path(self.stated.pop(name))
            self._attached |= self._gather(path, Place(path.parent, False), name)
        self.items: list[Item] = []
        listed = [Path(each) for each in ([paths] if isinstance(paths, str | Path) else paths)]
        # A shell's * brings Thumbs.db along.
        for path in [each for each in listed if not (LITTER.match(each.name) and each.is_file())] or listed:
            place = Place(path if path.is_dir() else path.parent, closed=lab.user.signed_in)
            self.items += _caught(path.name, self._folder(place, {}) if path.is_dir() else self._file(path, place, {}))

    def _folder(self, place: Place, columns: Mapping[str, str]) -> Iterator[Item]:
        paths = list(_walk(place.root))
        if not paths:
            raise InputError("there are no files in it", place.prefix.rstrip("/") or place.root.name)

        def take(path: Path) -> list[Item]:
            named = _folder_columns(place.relative(path))
            return list(_caught(place.file(path).name, self._file(path, place, {**columns, **named})))

        # Lists of files go first, the outermost before the others, so that what they list is not taken twice.
        lists = {}
        for path in sorted(paths, key=lambda path: len(path.parts)):
            if path.resolve() not in self._used and _lists_files(place.file(path)):
                lists[path] = take(path)
        for path in paths:
            if path in lists:
                yield from lists[path]
            elif path.resolve() not in self._used:
                yield from take(path)

    def _file(self, path: Path, place: Place, columns: Mapping[str, str]) -> Iterator[Item]:
        files = self._gather(path, place)
        given = Measurement(files["file"].name, files | self._attached, {**columns, **self.stated})
        if path.suffix.casefold() in TABLE_ENDINGS:
            self.tables.append(given.file)
        if path.suffix.casefold() == ".zip":
            yield from self._folder(self._unpacked(given.file, place), columns)
        elif _lists_files(given.file):
            yield from self._listed(given, place)
        elif path.suffix.casefold() in TABLE_ENDINGS:
            yield from self.kind.read(given)
        else:
            yield from self._parts(given)

    def _unpacked(self, file: File, place: Place) -> Place:
        if place.prefix:
            raise InputError("a ZIP inside a ZIP is not opened; unpack it first", file.name)
        root = self.scratch.path / os.urandom(4).hex()
        root.mkdir()
        unpack(file, root)
        # Zipping a folder of folders wraps it whole, and the wrapper's name is no label.
        while len(inside := _entries(root)) == 1 and inside[0].is_dir():
            if not any(each.is_dir() and each.name.casefold() not in GENUINE_FOLDERS for each in _entries(inside[0])):
                break
            root = inside[0]
        return Place(root, True, f"{file.name}/")

    def _listed(self, given: Measurement, place: Place) -> Iterator[Item]:
        table = read_table(given.file, self.stated, is_header=lambda names: "file" in names)
        cells = {cell.replace("\\", "/") for cell in table.cells["file"].drop_nulls()}
        finder = FileFinder(given.file.path.parent, place, cells)

        @cache
        def own_values() -> dict[int | None, Measurement]:
            """Rows that need no file: a sensor's table may name images that were not handed over."""
            with suppress(InputError):
                return {each.part: each for each in self.kind.read(given) if isinstance(each, Measurement)}
            return {}

        for index, row in enumerate(self._tidied(table).rows(given)):
            if isinstance(row, InputError):
                yield row
                continue
            columns = dict(row.columns)
            try:
                files = self._gather(finder.find(columns.pop("file", "")), place) | self._attached
                for name in columns.keys() & self._file_columns:
                    files |= self._gather(finder.find(columns.pop(name)), place, name)
            except InputError as error:
                yield own_values().get(row.part) or table.error(index, error.cause)
                continue
            yield from _caught(files["file"].name, self._parts(Measurement(files["file"].name, files, columns)))

    def _tidied(self, table: Table) -> Table:
        """With the numbers that the kind reads spelled one way, which only the whole table can settle."""
        if PART in table.names:  # an export already has them so
            return table
        large = [name for name in table.names if name == "dpi" or DEPTH_COLUMN.fullmatch(name)]
        known = {"page", "genuine", *large, *(each.name for each in self.kind.columns if each.type in ("int", "float"))}
        return table.without_thousands(large).with_plain_numbers([name for name in table.names if name in known])

    def _parts(self, listed: Measurement) -> Iterator[Item]:
        columns = dict(listed.columns)
        if PART in columns:
            part = columns.pop(PART)
            yield self._rereader.read(replace(listed, columns=columns, part=int(part) if part.isdecimal() else -1))
        elif "page" in columns:
            pages = [each for each in self.kind.read(listed) if isinstance(each, Measurement)]
            chosen = [each for each in pages if str(each.part or 1) == columns["page"]]
            if not chosen and len(pages) != 1:  # a single image may well be a scan of page 7
                raise InputError(f"it has no page {columns['page']}", listed.item)
            yield from chosen or pages
        else:
            yield from self.kind.read(listed)

    def _gather(self, path: Path, place: Place, column: str = "") -> dict[str, File]:
        """A file with its companions, by role. Those of a column take its name."""
        if not path.is_file():
            raise InputError("there is no such file", place.file(path).name)
        files = {}
        for role, each in self.kind.gather(path).items():
            name = role if not column else column if role == "file" else f"{column}.{role}"
            known = self._used.setdefault(each.resolve(), file := place.file(each))
            files[name] = known if known.name == file.name else file  # the known one has its hash
        return files


class FileFinder:
    """The files that a table names, though their letter case differs or an upload lost their folders."""

    def __init__(self, folder: Path, place: Place, cells: set[str]) -> None:
        self._folder, self._place, self._cells = folder, place, cells
        self._index: dict[str, list[Path]] | None = None

    def find(self, cell: str) -> Path:
        if not cell:
            raise InputError("the row names no file")
        name = cell.replace("\\", "/")
        path = self._folder / name
        allowed = not self._place.closed or path.resolve().is_relative_to(self._place.root.resolve())
        if allowed and os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return path
        found = self._loosely().get(_loose(name), [])
        if len(found) != 1:
            raise InputError(f"the file '{cell}' is not with this table")
        return found[0]

    def _loosely(self) -> dict[str, list[Path]]:
        if self._index is None:
            self._index = {}
            depth = max(cell.count("/") for cell in self._cells) if self._cells else 0
            for path in _walk(self._folder, min(depth, 4)):
                self._index.setdefault(_loose(path.relative_to(self._folder).as_posix()), []).append(path)
            by_last: dict[str, set[str]] = {}
            for cell in map(_loose, self._cells):
                by_last.setdefault(cell.rpartition("/")[2], set()).add(cell)
            for last, cells in by_last.items():
                if len(cells) == 1 and last in self._index:
                    self._index.setdefault(cells.pop(), self._index[last])
        return self._index


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().removeprefix("./")


def _lists_files(file: File) -> bool:
    return file.path.suffix.casefold() in TABLE_ENDINGS and has_heading(file, "file")


def _entries(folder: Path) -> list[Path]:
    """Without clutter, in the order a person would list them: page2 before page10."""

    def natural(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold())

    return sorted((path for path in folder.iterdir() if not CLUTTER.match(path.name)), key=natural)


def _walk(folder: Path, depth: int = 32) -> Iterator[Path]:
    for path in _entries(folder):
        if not path.is_dir():
            yield path
        elif depth and not folder.resolve().is_relative_to(path.resolve()):
            yield from _walk(path, depth - 1)


def _folder_columns(relative: str) -> dict[str, str]:
    """label/specimen/file, with a `genuine` or `forged` folder anywhere on the way."""
    folders = PurePosixPath(relative).parts[:-1]
    named = [name for name in folders if name.casefold() not in GENUINE_FOLDERS]
    marked = [GENUINE_FOLDERS[name.casefold()] for name in folders if name not in named]
    return dict(zip(("label", "specimen"), named, strict=False)) | ({"genuine": marked[-1]} if marked else {})


def _caught(name: str, items: Iterator[Item]) -> Iterator[Item]:
    """A bad file becomes an error in its place, so that a batch can go on."""
    try:
        yield from items
    except InputError as error:
        error.file = error.file or name
        yield error
    except OSError as error:
        yield InputError(f"it could not be read: {error.strerror or error}", name)
