"""What a kind and its methods give to the shared pages and commands."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from exemplar.errors import InputError
from exemplar.options import Option, Settings
from exemplar.records import (
    Exhibit,
    Extractor,
    Features,
    Figure,
    Finding,
    Flag,
    Measurement,
    Model,
    Preview,
    Progress,
    References,
    Task,
    Trial,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Method(ABC):
    """A rule or a trainable pipeline. `settings` holds a checked value for each of its options and its kind's."""

    summary: ClassVar[str]  # a sentence or two for the examiner and the report
    citation: ClassVar[str] = ""
    version: ClassVar[int] = 1  # raise it when results change: stored models are then fitted again
    options: ClassVar[tuple[Option, ...]] = ()  # a change to any of these fits a new model
    folds: ClassVar[int] = 5  # of validation; 1 holds out 15% once, for a method that is slow to fit

    def weights(self, settings: Settings) -> tuple[str, ...]:
        """Hub names or folders of the pretrained weights it needs. The lab fetches them and records their hash."""
        return ()

    def extractor(self, settings: Settings) -> Extractor | None:
        """Features beyond the kind's own; they are in each measurement's `features` by the time it arrives here."""
        return None

    @abstractmethod
    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        """Everything learned, calibration included. Raises InputError where the references cannot support it."""

    @abstractmethod
    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        """An answer for each item, in order. Only `verify` may read an item's label, which is its claimed source."""

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        """The paper's own diagnostic charts, drawn on the user's data for the Methods page."""
        return []


@dataclass(frozen=True)
class Examination:
    """Questioned items with their findings, in the same order, and what produced them."""

    method: str
    model: Model
    settings: Settings
    references: References
    questioned: Sequence[Measurement]
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Example:
    """A simulated collection, and items to try against it."""

    references: Path  # as `add` reads it
    questioned: Mapping[str, Path]  # by a caption such as "A sheet of lot L03"
    documents: Mapping[str, Path] = field(default_factory=dict)  # for `compare`


class Nearest(NamedTuple):
    """Each source's nearest point to each centre, as arrays of centres by sources. Sources are in order of label."""

    distance: NDArray[Any]  # infinite where it has none within the radius
    point: NDArray[Any]  # x and y in a last axis
    rank: NDArray[Any]  # from 1
    inside: NDArray[Any]  # how many of the source's points lie within the radius


class PointIndex(Protocol):
    """The "points" of a collection's references."""

    def near(self, centres: Sequence[tuple[float, float]], radius: float, rank: int | None = None) -> Nearest:
        """Among the points of any rank, or of this one."""

    def source_column(self, name: str) -> NDArray[Any]:
        """Each source's `label`, or its value of one of the kind's `source_columns`; None where it has none."""

    def source_count(self) -> int: ...

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        """Label, rank, x and y of at most `limit` points, for a map."""


@dataclass(frozen=True)
class Lookup:
    rows: Sequence[Mapping[str, Any]]  # JSON data, a row a source, nearest first
    statements: tuple[str, ...] = ()


class Kind(ABC):
    """How one kind of evidence is read, described, matched and drawn. Importing one must stay cheap."""

    title: ClassVar[str]
    summary: ClassVar[str]  # the job in a sentence, for the home page
    accepts: ClassVar[str]  # what to upload, in a sentence
    limits: ClassVar[tuple[str, ...]]  # what a finding of this kind cannot say, for reports
    comparison: ClassVar[str] = ""  # how `compare` works, and what it cannot say, for reports
    comparison_limits: ClassVar[tuple[str, ...]] = ()
    source_word: ClassVar[str] = "source"
    tasks: ClassVar[tuple[Task, ...]] = ("identify",)
    version: ClassVar[int] = 1  # of `read` and `describe`; raise it and stored features are computed again
    methods: ClassVar[Mapping[str, str]]  # name to "module:Class"; the first is the default
    template: ClassVar[str]  # a small CSV that shows the columns of a reference table
    meanings: ClassVar[Mapping[str, str]] = {}  # of other columns that the kind reads, for an import's preview

    columns: ClassVar[tuple[Option, ...]] = ()  # columns that change how a file is read, such as dpi and region
    source_columns: ClassVar[tuple[Option, ...]] = ()  # columns that describe the source, such as date
    options: ClassVar[tuple[Option, ...]] = ()  # of an examination; they never change the model
    view_options: ClassVar[tuple[Option, ...]] = ()  # these change only the exhibits
    query: ClassVar[tuple[Option, ...]] = ()  # of a look-up

    @property
    def default_method(self) -> str:
        return next(iter(self.methods))

    @property
    def extractor(self) -> Extractor:
        """Of the kind's own features."""
        return Extractor(f"{type(self).__name__} {self.version}", self.describe)

    def method(self, name: str) -> Method:
        if name not in self.methods:
            raise InputError(f"there is no method '{name}' here; choose from {', '.join(self.methods)}")
        method: Method = resolve_name(self.methods[name])()
        return method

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

    def conclude(self, examination: Examination) -> Sequence[Finding]:
        """The findings with what this kind adds for every method: a production window, depth intervals."""
        return examination.findings

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        """What shows why one finding came out as it did, the most telling first."""
        return []

    def overview(self, examination: Examination) -> list[Exhibit]:
        """What shows several findings together."""
        return []

    def trials(
        self, method: Method, references: References, settings: Settings, progress: Progress
    ) -> tuple[str, list[Trial]]:
        """The name of the split, and each held-out answer. By default whole specimens, then whole sources, are out."""
        from exemplar.kinds.trials import hold_out

        return hold_out(self, method, references, settings, progress)

    def assess(self, trials: Sequence[Trial], references: References) -> tuple[list[Figure], list[Exhibit]]:
        """Figures and charts of a validation. They must include `accuracy`, `f1` and `wrong_match`."""
        from exemplar.learning.metrics import assess_identification

        return assess_identification(trials)

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        """Doubts for the curator. The references carry the default method's features."""
        return [], []

    @abstractmethod
    def example(self, folder: Path) -> Example:
        """Write a small, seeded, simulated example into an empty folder."""

    def look_up(self, query: Settings, index: PointIndex) -> Lookup:
        raise NotImplementedError

    def lookup_exhibits(self, query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
        return []

    def compare(self, pages: Sequence[Measurement]) -> Finding:
        """One finding for a document. `details["pages"]` has `item`, `page` and `group` for each, in order.

        A page that could not be measured has the group None. The verdict is `match` for one paper throughout.
        """
        raise NotImplementedError

    def compare_exhibits(self, pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
        return []
