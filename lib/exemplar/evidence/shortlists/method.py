"""A method that says how like each source an item is."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.engine import Method
from exemplar.evidence.rates import Rates
from exemplar.evidence.shortlists.limits import Limits
from exemplar.evidence.training import Floats, Indices, Training
from exemplar.options import Settings
from exemplar.records import Measurement, Progress, quiet

Model = TypeVar("Model")


@dataclass(frozen=True)
class Scores:
    """Of one item, for each of the training's labels. Higher is more alike, and minus infinity is ruled out.

    They must mean the same from a model that was fitted on a few references or sources fewer.
    """

    ranking: Floats  # orders the sources, on a scale like a log-likelihood's
    closeness: Floats | None = None  # such as minus a log distance; needed where `ranking` is only relative (an SVM)
    checks: tuple[Check, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON data for the finding

    @property
    def best(self) -> int:
        return int(self.ranking.argmax())

    @property
    def fits(self) -> Floats:
        return self.ranking if self.closeness is None else self.closeness

    @property
    def fit(self) -> float:
        """The closeness to the best source. Minus infinity marks an item as foreign to the whole collection."""
        return float(self.fits[self.best])


class Identifier(Method, Generic[Model]):
    """`fit` and `score` are all that it must give."""

    engine = "exemplar.evidence.shortlists.engine:Shortlisting"

    @abstractmethod
    def fit(self, training: Training, settings: Settings, progress: Progress) -> Model:
        """Raises InputError where the references cannot support it."""

    @abstractmethod
    def score(self, model: Model, questioned: Sequence[Measurement], settings: Settings) -> list[Scores]: ...

    def refit(self, model: Model, training: Training, settings: Settings) -> Model:
        """On other references, for a held-out round. It keeps what `model` tuned, and may reuse its work."""
        return self.fit(training, settings, quiet)

    def update(self, earlier: Model, training: Training, settings: Settings, progress: Progress) -> Model:
        """What `fit` would give, perhaps sooner for having the model of an earlier revision."""
        return self.fit(training, settings, progress)

    def adapt(self, model: Model, item: Measurement) -> Settings:
        """Further, hashable settings with which to fit and calibrate again for this item, such as its own bands.

        Raises InputError for an item that cannot be compared.
        """
        return {}

    def pool(self, model: Model, readings: Sequence[Measurement], scores: Sequence[Scores]) -> Scores:
        """Readings of one object share their errors, so their mean must pass the limits for a single reading."""
        ranking, closeness = np.mean([(each.ranking, each.fits) for each in scores], axis=0)
        checks = {check.name: check for each in scores for check in each.checks}
        return Scores(ranking, closeness, tuple(checks.values()))

    def families(self, model: Model) -> Indices | None:
        """A number for each source, shared by those that cannot differ. They are no errors against each other."""
        return None

    def prior(self, rates: Rates, sources: int) -> Limits | None:
        """Limits known from outside the collection. A benchmark must show that they hold; references tighten them."""
        return None
