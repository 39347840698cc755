"""What the engine asks of a kind, and of a method, whose claims are weighed by a likelihood ratio."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from exemplar.evidence.checks import Check
from exemplar.evidence.engine import Method, Subject
from exemplar.options import Option, Settings
from exemplar.records import Measurement

if TYPE_CHECKING:
    from exemplar.evidence.ratios.calibration import Calibration
    from exemplar.evidence.training import Floats

LEAST_REFERENCES = 3  # with fewer, none can be held against the variation of the others
LEAST_SCORES = 20  # of true and of false claims; fewer could not support a ratio that decides anything

CALIBRATION = Option(
    "calibration",
    "Calibration",
    default="collection",
    choices=("collection", "shipped"),
    help=f"The collection's own known false items are used once there are {LEAST_SCORES}; 'shipped' never uses them.",
)


class Words(NamedTuple):
    """A kind's names, in the plural and in lower case, for the items of each class."""

    true: str
    false: str  # made to pass for a source's own
    stand_ins: str  # of other sources


@dataclass(frozen=True)
class Enrolment:
    """The references of one source."""

    label: str
    known: Sequence[Measurement]  # the true ones that count: no two are copies, and names decide no order
    false: Sequence[Measurement]


@dataclass(frozen=True)
class Noticed:
    """What a kind saw in one questioned item, whatever the method."""

    checks: Sequence[Check] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    related: Sequence[Measurement] = ()  # other questioned items that the checks rest on


class Claims(ABC, Subject):
    words: ClassVar[Words]

    @abstractmethod
    def propositions(self, label: str) -> tuple[str, str]:
        """That the claim is true, and that it is not, as clauses that can follow "if"."""

    @abstractmethod
    def is_true(self, reference: Measurement) -> bool:
        """Whether it is its source's own, and not known to be false."""

    @abstractmethod
    def enrol(self, label: str, references: Sequence[Measurement]) -> Enrolment: ...

    def notice(self, questioned: Sequence[Measurement], enrolment: Enrolment) -> list[Noticed]:
        """For each of the items that claim this source."""
        return [Noticed() for _ in questioned]


class Profile(Protocol):
    """What a method makes of one source's references."""

    @property
    def own(self) -> Floats:
        """The score of each against the others."""

    @property
    def uncalibrated(self) -> bool:
        """Whether its scores are of a sort that gives no ratio; above 0, they lean towards the claim."""

    def score(self, item: Measurement) -> float: ...

    def checks(self, item: Measurement, *, leans_true: bool) -> list[Check]:
        """Why evidence that leans this way may mislead."""


class Verifier(Method):
    """A method that scores an item against the references of one source."""

    engine = "exemplar.evidence.ratios.engine:LikelihoodRatios"
    options: ClassVar[tuple[Option, ...]] = (CALIBRATION,)

    @abstractmethod
    def fit(self, enrolment: Enrolment, settings: Settings) -> Profile: ...

    @abstractmethod
    def shipped(self, settings: Settings) -> Calibration:
        """The calibration for a collection that cannot make its own."""
