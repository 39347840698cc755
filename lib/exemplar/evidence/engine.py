"""What the engine asks of a kind and of a method, and what it gives the lab."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from exemplar.errors import InputError
from exemplar.options import Option, Settings
from exemplar.records import (
    Exhibit,
    Extractor,
    Figure,
    Finding,
    Flag,
    Measurement,
    Progress,
    References,
    Source,
    Task,
    Trial,
)

if TYPE_CHECKING:
    from exemplar.evidence.rounds import Round
    from exemplar.evidence.shortlists.judging import Weighing
    from exemplar.evidence.training import Fingerprint, Training


RULE = 2  # the version of the way from scores to verdicts; raise it when that changes


class Method(ABC):
    """A rule or a trainable pipeline. It fits and scores; the engine makes the verdict.

    `settings` holds a checked value for each of its options and its kind's. What it learns is a frozen dataclass of
    arrays, JSON data, tuples, scikit-learn or XGBoost estimators and further such dataclasses.
    """

    engine: ClassVar[str]  # "module:Class" of the engine that weighs its scores
    summary: ClassVar[str]  # a sentence or two for the examiner and the report
    citation: ClassVar[str] = ""
    version: ClassVar[int] = 1  # raise it when results change: stored models are then fitted again
    options: ClassVar[tuple[Option, ...]] = ()  # a change to any of these fits a new model
    folds: ClassVar[int] = 5  # 1 holds out 15% once, for a method that is slow to fit

    def weights(self, settings: Settings) -> tuple[str, ...]:
        """Hub names or folders of the pretrained weights it needs. The lab fetches them and records their hash."""
        return ()

    def extractor(self, settings: Settings) -> Extractor | None:
        """Features beyond the kind's own; they are in each measurement's `features` by the time it arrives here."""
        return None

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        """The paper's own diagnostic charts, drawn on the user's data for the Methods page."""
        return []


@dataclass(frozen=True)
class Answer:
    """A finding about one reading, or about all the readings of an object, with what it rests on."""

    finding: Finding
    readings: Sequence[Measurement]
    model: Any = None  # the method's own
    weighing: Weighing | None = None  # the scores of every source, where the method gives those
    learned: Any = None  # what the kind's `learn` gave


class Subject:
    """What a kind tells the engine. Every part has a default."""

    source_word: ClassVar[str] = "source"
    source_plural: ClassVar[str] = "sources"
    instruments_differ: ClassVar[bool] = True  # another instrument alone can make a true source fit poorly
    finds_misfits: ClassVar[bool] = False  # its own review tests each reference against its source
    source_columns: ClassVar[tuple[Option, ...]] = ()  # columns that describe the source, such as date

    def blind(self, measurement: Measurement) -> Measurement:
        """Without what it says of its own origin, which is the question and never the evidence."""
        hidden = {"label", "specimen", *(option.name for option in self.source_columns)}
        return replace(measurement, columns={k: v for k, v in measurement.columns.items() if k not in hidden})

    def fingerprint(self, measurement: Measurement) -> Fingerprint | None:
        """By which a rounded or compressed copy is known. Without one, only exact copies are."""
        return None

    def instrument(self, measurement: Measurement) -> str:
        """Equal for readings of one instrument. Each instrument among the references gets limits of its own."""
        return measurement.columns.get("instrument", "").casefold()

    def source_name(self, source: Source) -> str:
        """As a sentence names it, such as a depth with its unit."""
        return source.label

    def source_position(self, source: Source) -> float:
        """For sources that lie along a line. Neighbours are then not left out together."""
        return 0

    def learn(self, held_out: Sequence[tuple[Measurement, Weighing]]) -> Any:
        """What `interpret` needs from references that were weighed without their specimen or their source."""
        return None

    def members(self, claim: str, sources: Mapping[str, Source]) -> Sequence[str]:
        """The sources that a claim covers if it names a group of them, such as a genus."""
        return ()

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        """The findings with what follows from their shortlists: a production window, depth intervals, a genus.

        It may add details and statements and reword the headline. It is called with all the objects of an
        examination, and again with the readings of those that have several.
        """
        return [answer.finding for answer in answers]

    def figures(self, trials: Sequence[Trial], references: References, settings: Settings) -> list[Figure]:
        """Measured errors of what `interpret` adds. Findings and validations carry them after the engine's own."""
        return []

    def trial_exhibits(self, trials: Sequence[Trial], references: References) -> list[Exhibit]:
        """Charts for a validation."""
        return []


class Fitted(Protocol):
    """A method's model with the engine's calibration, as the lab stores it."""

    @property
    def model(self) -> Any: ...


M = TypeVar("M", bound=Method)
F = TypeVar("F", bound=Fitted)


class Engine(ABC, Generic[M, F]):
    """One way from scores to verdicts, for one method with its settings."""

    def __init__(self, subject: Subject, method: M, settings: Settings) -> None:
        self.subject, self.method, self.settings = subject, method, settings

    @abstractmethod
    def fit(
        self, references: Sequence[Measurement], progress: Progress, *, measured: bool = True, earlier: F | None = None
    ) -> F:
        """The model and its calibration; its error too if `measured`. `earlier` was fitted on another revision."""

    @abstractmethod
    def weigh(
        self, fitted: F, task: Task, questioned: Sequence[Measurement], references: References, progress: Progress
    ) -> list[Answer | InputError]:
        """An answer for each reading, in order. Only `verify` may read a label, which is the claimed source."""

    @abstractmethod
    def pool(self, fitted: F, task: Task, answers: Sequence[Answer], references: References) -> Answer:
        """One answer for an object, from those of its several readings. Its finding's item is the specimen."""

    @abstractmethod
    def rounds(self, references: Sequence[Measurement], progress: Progress) -> tuple[Training, list[Round]]:
        """What a validation holds out."""

    @abstractmethod
    def trials(self, fitted: F, tested: Sequence[Measurement], references: References) -> list[Trial]:
        """Held-out references examined as casework would, against the others."""

    @abstractmethod
    def figures(self, trials: Sequence[Trial]) -> list[Figure]:
        """They include `accuracy`, `f1`, `wrong_match` and `wrongly_excluded`."""

    def exhibits(self, trials: Sequence[Trial]) -> list[Exhibit]:
        return []

    def review(self, references: Sequence[Measurement], progress: Progress) -> list[Flag]:
        """Copies and likely mislabels."""
        return []

    def needs(self, references: Sequence[Measurement]) -> list[str]:
        """What the collection lacks before it can give a `match`, a sentence each. The references have no features."""
        return []

    def examine(
        self, fitted: F, task: Task, questioned: Sequence[Measurement], references: References, progress: Progress
    ) -> list[Answer | InputError]:
        """An interpreted answer for each reading. Readings of one specimen carry its `combined` finding."""
        done = self.weigh(fitted, task, questioned, references, progress)
        answers = {row: each for row, each in enumerate(done) if isinstance(each, Answer)}
        objects: dict[object, list[int]] = {}
        for row in answers:
            each = questioned[row]
            objects.setdefault((each.specimen, each.label) if each.specimen else row, []).append(row)
        wholes = [
            self.pool(fitted, task, [answers[row] for row in rows], references) if len(rows) > 1 else answers[rows[0]]
            for rows in objects.values()
        ]
        parts = [answers[row] for rows in objects.values() if len(rows) > 1 for row in rows]
        of_parts = iter(self.interpreted(parts, references))
        for rows, whole in zip(objects.values(), self.interpreted(wholes, references), strict=True):
            for row in rows:
                finding = replace(next(of_parts), combined=whole) if len(rows) > 1 else whole
                done[row] = replace(answers[row], finding=finding)
        return done

    def interpreted(self, answers: Sequence[Answer], references: References) -> Sequence[Finding]:
        findings = self.subject.interpret(answers, references, self.settings) if answers else []
        for answer, finding in zip(answers, findings, strict=True):
            if (finding.verdict, finding.shortlist) != (answer.finding.verdict, answer.finding.shortlist):
                raise TypeError(f"{type(self.subject).__name__}.interpret changed a verdict; it should raise a check")
        return findings


def engine_for(subject: Subject, method: Method, settings: Settings) -> Engine[Any, Any]:
    engine: Engine[Any, Any] = resolve_name(method.engine)(subject, method, settings)
    return engine
