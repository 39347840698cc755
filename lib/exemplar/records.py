"""The glossary's words as frozen types."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

if TYPE_CHECKING:
    import altair as alt
    import polars as pl
    from numpy.typing import NDArray
    from PIL.Image import Image

SEED = 0

Verdict = Literal["match", "inconclusive", "no match"]
# What an answer means to the person who asked: all is as claimed, something is wrong, or it is not settled.
Tone = Literal["sound", "alarm", "open"]
Task = Literal["lookup", "identify", "verify", "compare"]
# Numeric arrays by name. The one named "points", of shape (n, 2) and in rank order, is indexed for look-up.
Features = Mapping[str, "NDArray[Any]"]


class Progress(Protocol):
    """Hears how far work has come, from 0 to 1. A `point`, such as {"epoch": 1, "loss": 0.3}, extends a live curve."""

    def __call__(self, fraction: float, text: str, point: Mapping[str, float] | None = None) -> None: ...


def quiet(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
    """The `Progress` of work that nobody watches."""


@dataclass(frozen=True)
class File:
    """An original. `name` is the user's name for it; a stored file's `path` has neither that name nor its ending."""

    name: str
    path: Path
    known_sha256: str = field(default="", compare=False, repr=False)

    @cached_property
    def sha256(self) -> str:
        if self.known_sha256:
            return self.known_sha256
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Measurement:
    """One reading of a specimen: a file, a page or a table row."""

    item: str  # how it is shown: "scan.pdf, page 3"
    files: Mapping[str, File] = field(default_factory=dict)  # by role; "file" is the main one
    columns: Mapping[str, str] = field(default_factory=dict)  # text; no empty values, ISO dates, decimal points
    features: Features = field(default_factory=dict)
    part: int | None = None  # which page, row or spectrum of the file, from 1
    id: int = 0  # of a stored reference
    content: str = ""  # equal for copies of one reading

    @property
    def file(self) -> File:
        return self.files["file"]

    @property
    def label(self) -> str:
        return self.columns.get("label", "")

    @property
    def specimen(self) -> str:
        return self.columns.get("specimen", "")

    def measured(self, features: Features, content: str = "") -> Measurement:
        """With these features, and perhaps a content. For a million rows, `replace` takes seconds longer."""
        return Measurement(self.item, self.files, self.columns, features, self.part, self.id, content or self.content)


@dataclass(frozen=True)
class Source:
    """What a finding names. Its columns are the kind's `source_columns`, such as `date`."""

    label: str
    columns: Mapping[str, str] = field(default_factory=dict)


class References(Protocol):
    """A collection at one revision. Measurements are loaded when asked for, so ask only for what is needed."""

    @property
    def sources(self) -> Mapping[str, Source]: ...

    def select(self, *, labels: Iterable[str] | None = None, ids: Iterable[int] | None = None) -> list[Measurement]:
        """Measurements in order of id; all of them by default. Their columns include their source's."""


@dataclass(frozen=True)
class HeldReferences:
    """References in memory: a training fold, or a test's collection."""

    measurements: Sequence[Measurement]
    known_sources: Mapping[str, Source] | None = None

    @cached_property
    def sources(self) -> Mapping[str, Source]:
        return self.known_sources or {each.label: Source(each.label, each.columns) for each in self.measurements}

    def select(self, *, labels: Iterable[str] | None = None, ids: Iterable[int] | None = None) -> list[Measurement]:
        chosen = list(self.measurements)
        if labels is not None:
            wanted_labels = set(labels)
            chosen = [each for each in chosen if each.label in wanted_labels]
        if ids is not None:
            wanted_ids = set(ids)
            chosen = [each for each in chosen if each.id in wanted_ids]
        return chosen


@dataclass(frozen=True)
class Candidate:
    label: str
    probability: float | None = None  # None where it cannot be calibrated
    score: float | None = None  # the method's own; higher is more alike


class CitedFile(TypedDict):
    name: str
    sha256: str


class CitedMeasurement(TypedDict):
    item: str
    part: int | None
    columns: dict[str, str]
    files: dict[str, CitedFile]  # by role


class Provenance(TypedDict, total=False):
    """What produced a finding, as JSON data from which it can be run again."""

    task: Task
    kind: str
    seed: int
    versions: dict[str, str]
    measurements: list[CitedMeasurement]
    position: int  # of its own measurement among those
    # A comparison has no method, and a collection only if one gave its scale.
    collection: str
    revision: int
    method: str
    settings: dict[str, Any]
    weights: dict[str, str]  # the SHA-256 of each pretrained model


@dataclass(frozen=True)
class Finding:
    item: str
    verdict: Verdict
    reason: str  # plain sentences for the examiner and the court; never Markdown
    candidates: tuple[Candidate, ...] = ()  # best first
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON data that the kind adds, shown by --json
    statements: tuple[str, ...] = ()  # further conclusions and assumptions, a plain paragraph each
    provenance: Provenance = field(default_factory=Provenance)  # the lab fills this in
    shortlist: tuple[str, ...] = ()  # every source that cannot be excluded, best first
    headline: str = ""  # the answer in the examiner's words: "It is on paper first made after its date"
    tone: Tone = "open"
    checks: tuple[str, ...] = ()  # the names of those that it raised, such as "another instrument"
    error: MeasuredError | None = None
    combined: Finding | None = None  # of the specimen, where this is one of its several readings


@dataclass(frozen=True)
class Exhibit:
    """A chart, picture or table that pages and reports both show. Title and caption are plain text."""

    title: str
    body: alt.TopLevelMixin | Image | pl.DataFrame
    caption: str = ""
    mm_per_px: float | None = None  # of a picture, for a scale bar and a ruler
    layers: Mapping[str, Image] = field(default_factory=dict)  # pictures in register, the questioned one first


@dataclass(frozen=True)
class Extractor:
    """Features that only some methods need. They are computed once a reference and stored under `key`."""

    key: str  # name, version, weights' hash and each setting that changes the result
    run: Callable[[Measurement], Features]  # gets the kind's own features with the measurement


@dataclass(frozen=True)
class Trial:
    """A held-out reference and what the method said of it."""

    measurement: Measurement
    truth: str | None  # None where its source was held out as well, or its claim is false
    finding: Finding
    alike: tuple[str, ...] = ()  # sources that cannot differ from the true one
    pairs_won: float | None = None  # the share of the other sources that the true one outscored; a tie is half


@dataclass(frozen=True)
class Figure:
    """A measured quantity of a validation."""

    name: str  # its JSON field
    label: str
    value: float | None
    interval: tuple[float, float] | None = None  # 95%
    better: Literal["higher", "lower", ""] = ""


@dataclass(frozen=True)
class MeasuredError:
    """How often the method erred on held-out references. Without figures, `basis` says why none could be measured."""

    figures: tuple[Figure, ...]
    basis: str  # plain sentences: what was held out, and how many independent specimens and sources that is


@dataclass(frozen=True)
class Flag:
    """Something in a collection for the curator to look at, and the mend that they may accept."""

    reason: str
    ids: tuple[int, ...]
    retire: bool = False  # accepting retires these measurements
    edits: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # or sets these columns, by id


@dataclass(frozen=True)
class Preview:
    """A measurement as a small picture, for galleries and for choosing a region."""

    image: Image
    size: tuple[int, int]  # width and height in the pixels that the `region` column counts
    region: tuple[int, int, int, int] | None = None  # suggested: left, top, right, bottom
    mm_per_px: float | None = None
