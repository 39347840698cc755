"""From a user's files to measurements and their features."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.options import Option, YesNoColumn
from exemplar.records import Extractor, Features, Measurement, Preview


class EmptyPartError(InputError):
    """A page that holds nothing to measure. It is passed over where another page of its file does."""


class Reads(ABC):
    accepts: ClassVar[str]  # what to upload, in a sentence
    version: ClassVar[int] = 1  # of `read` and `describe`; raise it and stored features are computed again
    template: ClassVar[str]  # a small CSV that shows the columns of a reference table
    columns: ClassVar[tuple[Option, ...]] = ()  # columns that change how a file is read, such as dpi and region
    meanings: ClassVar[Mapping[str, str]] = {}  # of other columns that the kind reads, for an import's preview
    yes_no_columns: ClassVar[tuple[YesNoColumn, ...]] = ()
    large_columns: ClassVar[str] = ""  # a pattern for the columns that run to thousands, where 2.450 may be 2450

    @property
    def extractor(self) -> Extractor:
        """Of the kind's own features."""
        return Extractor(f"{type(self).__name__} {self.version}", self.describe)

    def rename_column(self, name: str, unit: str) -> str:
        """A heading in a list of files, as this kind knows it. `unit` is the cell under it in a row of units."""
        return next((each.name for each in self.yes_no_columns if name in each.headings), name)

    def gather(self, path: Path) -> Mapping[str, Path]:
        """The files that make up one measurement with `path`, by role; "file" is the main one, whichever is given."""
        return {"file": path}

    @abstractmethod
    def read(self, given: Measurement) -> Iterator[Measurement | InputError]:
        """The measurements in `given.file`, each with its `item` and `part`. Heavy work waits for `describe`.

        `given.columns` holds what the user stated; a table's own cells win over it. A table row comes back with its
        features, and is not described again. A bad row is yielded as an error; a bad file is raised.
        """

    @abstractmethod
    def describe(self, measurement: Measurement) -> Features:
        """The kind's own features, without torch. Runs on many threads at once. Raises InputError for a bad file."""

    def as_reference(self, measurement: Measurement) -> Measurement:
        """With what only a reference may take from its name or columns, such as a label made from its depth."""
        return measurement

    def admit(self, measurement: Measurement) -> None:
        """Raise InputError for what can be inspected but not stored or examined: a spectrum without units."""
        return

    def inspect(self, measurement: Measurement) -> Mapping[str, Any]:
        """What was measured, as JSON data."""
        return {}

    def preview(self, measurement: Measurement, longest: int) -> Preview | None:
        """A picture of at most `longest` pixels a side. It must work before `describe` has run."""
        return None

    def opening_part(self, parts: Sequence[Measurement]) -> int | None:
        """The page of a document to examine unless the user picks another; None for all of them."""
        return None
