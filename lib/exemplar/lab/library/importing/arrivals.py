"""The references of an import, read once and kept on disk, so that memory does not grow with a table's length."""

import json
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from exemplar.errors import InputError, UnstatedError
from exemplar.lab.intake import Intake
from exemplar.lab.measuring import Item, blame, checked, content_of, in_bulk
from exemplar.lab.stated import ASSUMED
from exemplar.records import File, Measurement, Progress
from exemplar.store import bulk, measurements
from exemplar.store.files import writing
from exemplar.store.staging import Staging

BATCH = 2000  # references in memory at once
ERRORS_NAMED = 10
SAMPLED = 500  # of the first and of the last, for a preview


class Arrivals:
    """Checked references, numbered from 0 in the order read. Reading them raises the first fault, if there is one."""

    def __init__(self, intake: Intake, progress: Progress, *, staged: bool = True) -> None:
        self.intake, self.kind = intake, intake.kind
        self.staging = Staging(intake.scratch.path, self.kind.extractor.key) if staged else None
        self.count = 0
        self.largest = 0  # bytes, of one reference's columns
        self.unmeasured: dict[int, Measurement] = {}  # by number: those that are no row of values
        self.files: list[tuple[int, tuple[File, ...]]] = []  # each from this number on, the main file first
        # Each label with its `label_case` and its source's columns, and the first reference that has them.
        self.descriptions: dict[tuple[str | None, ...], int] = {}
        self.units: dict[str, set[str]] = {option.name: set() for option in self.kind.columns if option.kept}
        self.assumed: set[str] = set()  # the columns that the collection had to supply
        self.first: list[Measurement] = []
        self.last: deque[Measurement] = deque(maxlen=SAMPLED)
        self.hashes = pl.Series(dtype=pl.UInt64)  # of each one's content
        self._batches: list[Path] = []
        self._starts: list[int] = []
        with in_bulk():
            sound = _until_fault(map(self._admitted, intake.stream()))
            while batch := list(islice(sound, BATCH)):
                self._take(batch)
                progress(0, f"Read {self.count:,} references")
        self.details = all_sound(self._checked(each) for each in intake.details)
        if not self.count and not self.details:
            raise InputError("there is no measurement in what was given")

    def rows(self) -> Iterator[pl.DataFrame]:
        """As `measurements.encode` makes them, with their `number`."""
        return bulk.chunks(self._batches)

    def blame(self, number: int, cause: str = "") -> InputError:
        batch = bisect_right(self._starts, number) - 1
        row = pl.read_ipc(self._batches[batch].read_bytes()).row(number - self._starts[batch], named=True)
        file = self.files[bisect_right(self.files, number, key=lambda each: each[0]) - 1][1][0]
        return blame(Measurement(row["item"], {"file": file}, json.loads(row["columns"]), part=row["part"]), cause)

    def _checked(self, item: Item) -> Item:
        try:
            return item if isinstance(item, InputError) else checked(self.kind, item)
        except InputError as error:
            return error

    def _admitted(self, item: Item) -> Item:
        if isinstance(item, InputError):
            return item
        try:
            item = self.kind.as_reference(checked(self.kind, item))
            if "label" not in item.columns:
                cause = f"it has no label to say which {self.kind.source_word} it is from; give one in a label column"
                return blame(item, f"{cause}, as the name of its folder, or for the whole import")
            if item.features:
                self.kind.admit(item)
        except InputError as error:
            return error
        return item

    def _take(self, batch: list[Measurement]) -> None:
        described = ["label", "label_case", *(option.name for option in self.kind.source_columns)]
        contents, cited = [content_of(self.kind, each) for each in batch], None
        for number, each in enumerate(batch, self.count):
            self.descriptions.setdefault(tuple(map(each.columns.get, described)), number)
            if each.files is not cited:
                self.files.append((number, tuple(dict.fromkeys([each.file, *(cited := each.files).values()]))))
            if not each.features:
                self.unmeasured[number] = replace(each, content=contents[number - self.count])
        for name, values in self.units.items():
            values.update(each.columns[name] for each in batch if name in each.columns)
        self.assumed.update(*(each.columns[ASSUMED].split() for each in batch if ASSUMED in each.columns))
        if self.staging:
            self.staging.add(
                {content: each.features for content, each in zip(contents, batch, strict=True) if each.features}
            )
        rows = measurements.encode(batch, without={ASSUMED, *described[2:]})
        rows = rows.with_columns(content=pl.Series(contents)).with_row_index("number", self.count)
        self.largest = max(self.largest, int(rows["columns"].str.len_bytes().to_numpy().max()))
        self.hashes.append(rows["content"].hash())
        self._batches.append(path := self.intake.scratch.path / f"rows-{len(self._batches)}.arrow")
        with writing(path):
            path.write_bytes(rows.write_ipc(None).getbuffer())
        self._starts.append(self.count)
        self.count += len(batch)
        self.first += batch[: SAMPLED - len(self.first)]
        self.last.extend(batch[-SAMPLED:])


def all_sound(items: Iterable[Item]) -> list[Measurement]:
    """The measurements, or the first fault with a word on the others."""
    return list(_until_fault(iter(items)))


def _until_fault(items: Iterator[Item]) -> Iterator[Measurement]:
    for item in items:
        if isinstance(item, Measurement):
            yield item
            continue
        if not isinstance(item, UnstatedError):
            others = (each for each in items if isinstance(each, InputError))
            item.cause += "".join(f"\n{error}" for error in islice(others, ERRORS_NAMED - 1))
            item.cause += f"\nand {more:,} more" if (more := sum(1 for _ in others)) else ""
        raise item
