"""From the paths that a user gives (files, folders, ZIPs, tables that list files) to measurements."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.intake.given import Given
from exemplar.lab.measuring import Item, Rereader
from exemplar.lab.stated import PART
from exemplar.readers.archives import unpack
from exemplar.readers.folders import LITTER, FileFinder, Place, folder_columns, unwrapped, walk
from exemplar.readers.formats import TABLE_ENDINGS
from exemplar.readers.names import column_name
from exemplar.records import File, Measurement
from exemplar.store.files import writing


@dataclass(frozen=True)
class Arranged:
    """A folder whose files come in a chosen order, each with its own columns, which win over all others."""

    folder: Path
    files: Mapping[str, Mapping[str, str]]  # by relative name, on disk or as shown


Paths = str | Path | Sequence[str | Path] | Arranged

MANIFEST = "exemplar-manifest.json"


class Intake:
    """The measurements under some paths, with an error in the place of each bad one.

    `stated` columns hold for all of them unless a file or a table's cell says otherwise, and the collection's `kept`
    ones hold where nothing else does. Keep this object while their files are needed: it owns what was unpacked.
    """

    def __init__(
        self,
        lab: Lab,
        kind: Kind,
        paths: Paths,
        stated: Mapping[str, object],
        kept: Mapping[str, object] | None = None,
        *,
        with_details: bool = False,
    ) -> None:
        self.kind, self.scratch = kind, Scratch(lab)
        self.tables: list[File] = []
        self.details: list[Item] = []  # with `with_details`: the rows of tables that only describe sources
        self._with_details = with_details
        self._closed = lab.user.signed_in
        self._rereader = Rereader(kind)
        self._used: dict[Path, File] = {}
        self._file_columns = [option.name for option in kind.columns if option.type == "file"]
        self._marks = {
            folder: {each.name: "yes" if answer else "no"}
            for each in kind.yes_no_columns
            for folder, answer in each.folders.items()
        }
        self._attached: dict[str, File] = {}
        for heading, value in stated.items():
            if value and (name := column_name(heading)) in self._file_columns:
                self._attached |= self._gather(path := Path(str(value)), Place(path.parent, False), name)
        texts = {name: value for name, value in stated.items() if column_name(name) not in self._file_columns}
        own, paths = (paths.files, paths.folder) if isinstance(paths, Arranged) else ({}, paths)
        self._given = Given(kind, texts, kept or {}, own)
        self.stated = self._given.columns
        listed = [Path(each) for each in ([paths] if isinstance(paths, str | Path) else paths)]
        # A shell's * brings Thumbs.db along.
        self._paths = [each for each in listed if not (LITTER.match(each.name) and each.is_file())] or listed

    @cached_property
    def items(self) -> list[Item]:
        return list(self.stream())

    def stream(self) -> Iterator[Item]:
        """The items one at a time, for a table that is too long to hold. Use either this, once, or `items`."""
        return self._given.applied(self._found())

    def _found(self) -> Iterator[Item]:
        for path in self._paths:
            place = Place(path if path.is_dir() else path.parent, self._closed)
            yield from _caught(path.name, self._folder(place, {}) if path.is_dir() else self._file(path, place, {}))

    def _folder(self, place: Place, columns: Mapping[str, str]) -> Iterator[Item]:
        paths = list(walk(place.root))
        if self._given.own and not place.prefix:
            order = {name: index for index, name in enumerate(self._given.own)}
            paths.sort(key=lambda path: order.get(place.relative(path), len(order)))
        if not paths:
            raise InputError("there are no files in it", place.prefix.rstrip("/") or place.root.name)

        def take(path: Path) -> Iterator[Item]:
            named = folder_columns(place.relative(path), self._marks)
            return _caught(place.file(path).name, self._file(path, place, {**columns, **named}))

        # Lists of files go first, the outermost before the others, so that what they list is not taken twice.
        lists = {}
        for path in sorted(paths, key=lambda path: len(path.parts)):
            if path.resolve() not in self._used and _lists_files(place.file(path)):
                lists[path] = list(take(path))
        for path in paths:
            if path in lists:
                yield from lists[path]
            elif path.resolve() not in self._used:
                yield from take(path)

    def _file(self, path: Path, place: Place, columns: Mapping[str, str]) -> Iterator[Item]:
        files = self._gather(path, place)
        stated = self._given.of_file(place.prefix.rstrip("/") or files["file"].name, columns)
        given = Measurement(files["file"].name, files | self._attached, stated)
        if path.suffix.casefold() in TABLE_ENDINGS:
            self.tables.append(given.file)
        if path.suffix.casefold() == ".zip":
            yield from self._folder(self._unpacked(given.file, place), columns)
        elif _lists_files(given.file):
            yield from self._listed(given, place)
        elif path.suffix.casefold() not in TABLE_ENDINGS:
            yield from self._parts(given)
        else:
            from exemplar.lab.intake.tables import source_details  # images need no Polars

            self.details += (details := source_details(self.kind, given) if self._with_details else [])
            yield from () if details else self.kind.read(given)

    def _unpacked(self, file: File, place: Place) -> Place:
        if place.prefix:
            raise InputError("a ZIP inside a ZIP is not opened; unpack it first", file.name)
        root = self.scratch.path / os.urandom(4).hex()
        with writing(root):
            root.mkdir()
            unpack(file, root, self.stated)
        if (root / MANIFEST).exists():
            advice = "open it with: exemplar unpack FILE, or under Library in the app"
            raise InputError(f"this is a packed collection or case; {advice}", file.name)
        return Place(unwrapped(root, self._marks), True, f"{file.name}/")

    def _listed(self, given: Measurement, place: Place) -> Iterator[Item]:
        from exemplar.lab.intake.tables import file_list

        table, rows = file_list(self.kind, given, self.stated)
        cells = {cell.replace("\\", "/") for cell in table.cells["file"].drop_nulls()}
        finder = FileFinder(given.file.path.parent, place, cells)

        @cache
        def own_values() -> dict[int | None, Measurement]:
            """Rows that need no file: a sensor's table may name images that were not handed over."""
            with suppress(InputError):
                return {each.part: each for each in self.kind.read(given) if isinstance(each, Measurement)}
            return {}

        for index, row in enumerate(rows):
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


def _lists_files(file: File) -> bool:
    if file.path.suffix.casefold() not in TABLE_ENDINGS:
        return False
    from exemplar.readers.tables import has_heading

    return has_heading(file, "file")


def _caught(name: str, items: Iterator[Item]) -> Iterator[Item]:
    """A bad file becomes an error in its place, so that a batch can go on."""
    try:
        yield from items
    except InputError as error:
        error.file = error.file or name
        yield error
    except OSError as error:
        yield InputError(f"it could not be read: {error.strerror or error}", name)
