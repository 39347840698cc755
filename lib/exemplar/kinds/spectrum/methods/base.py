"""What every spectrum method shares: the grid of bands, preprocessing, and the checks on a spectrum."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.rounds import Round, folds
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Indices, Training, places_within
from exemplar.kinds.spectrum.axes import Bands, axis_in, by_axis, covering, covers, excluded_ranges, on_bands
from exemplar.kinds.spectrum.instruments import Sampling, principal_bands
from exemplar.kinds.spectrum.methods.outlines import Outlines
from exemplar.kinds.spectrum.methods.treatment import Recipe, treat
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import Exhibit, Measurement, Progress, References, quiet

EXCLUDE = Option(
    "exclude",
    "Excluded bands",
    help="Ranges to leave out, in the collection's unit: 350-400, 1900-1950.",
    check=lambda text: excluded_ranges(text, "nm"),
)
MOST_INNER = 3000  # references in a method's own cross-validation
OTHER_BANDS = Check(
    "another instrument",
    "Its bands are not those of the references, so it probably comes from another instrument. That alone can spoil a "
    "fit, so nothing is excluded and the order of the candidates is only a lead. Measure it as the references were "
    "measured, or add some of them measured on its instrument.",
    bars_exclusion=True,
)
OTHER_OUTLINE = Check(
    "another outline",
    "Its overall shape is unlike that of the nearest source, as with another material or a strong baseline.",
    bars_match=True,
)
TOO_NARROW = Check.declining("too few bands", "It does not cover the bands on which the references are compared.")

Classifier = TypeVar("Classifier")


@dataclass(frozen=True)
class Spectra:
    """References as arrays."""

    bands: Bands
    values: Values
    labels: Sequence[str]
    y: Indices  # into `labels`
    groups: Indices  # held out together

    @classmethod
    def of(cls, training: Training, bands: Bands) -> "Spectra":
        """Of the references that cover these bands."""
        rows = np.flatnonzero(covering(training.measurements, bands))
        values = on_bands([training.measurements[row] for row in rows.tolist()], bands)
        return cls(bands, values, training.labels, training.y[rows], training.groups[rows])

    def sample(self, most: int) -> "Spectra":
        """The first specimens of the first sources."""
        if len(self.y) <= most:
            return self
        order = np.lexsort((self.groups, self.y))
        place = places_within(self.y[order])
        rows = np.sort(order[place < max(50, most // len(self.labels))][:most])
        sources, y = np.unique(self.y[rows], return_inverse=True)
        return Spectra(self.bands, self.values[rows], [self.labels[each] for each in sources], y, self.groups[rows])

    def folds(self, count: int) -> list[Round]:
        return folds(self.y, self.groups, count)

    def largest(self, count: int) -> Indices:
        """The sources with the most references."""
        return np.argsort(-np.bincount(self.y), kind="stable")[:count]


@dataclass(frozen=True)
class Learned(Generic[Classifier]):
    recipe: Recipe
    classifier: Classifier
    summary: str  # what was fitted, for the finding


@dataclass(frozen=True)
class Model(Generic[Classifier]):
    labels: Sequence[str]
    bands: Bands
    sampling: Sampling
    outlines: Outlines
    learned: Learned[Classifier]

    def treated(self, spectra: Values) -> Values:
        return treat(spectra, self.bands, self.learned.recipe)


class SpectrumMethod(Identifier[Model[Classifier]]):
    version = 2
    options: ClassVar[tuple[Option, ...]] = (EXCLUDE,)

    @abstractmethod
    def learn(
        self, spectra: Spectra, settings: Settings, progress: Progress, tuned: Learned[Classifier] | None
    ) -> Learned[Classifier]:
        """`tuned` was learned on all the references, and its choices are kept."""

    @abstractmethod
    def rank(self, classifier: Classifier, treated: Values) -> tuple[Values, Values]:
        """The ranking and the closeness, each as (spectra, sources)."""

    @abstractmethod
    def evidence(self, classifier: Classifier, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        """By band, how far one treated spectrum leans to the first of two sources, whose treated `means` are given."""

    def fit(self, training: Training, settings: Settings, progress: Progress) -> Model[Classifier]:
        whole = principal_bands(training, settings.get("exclude") or "")
        sampling = Sampling.of(training.measurements, whole)
        bands = sampling.bands_for(np.frombuffer(settings["axis"])) if "axis" in settings else whole
        spectra = Spectra.of(training, bands)
        outlines = Outlines.of(spectra.values, spectra.y, len(spectra.labels))
        return Model(training.labels, bands, sampling, outlines, self.learn(spectra, settings, progress, None))

    def refit(self, model: Model[Classifier], training: Training, settings: Settings) -> Model[Classifier]:
        spectra = Spectra.of(training, model.bands)
        outlines = Outlines.of(spectra.values, spectra.y, len(spectra.labels))
        learned = self.learn(spectra, settings, quiet, model.learned)
        return replace(model, labels=training.labels, outlines=outlines, learned=learned)

    def adapt(self, model: Model[Classifier], item: Measurement) -> Settings:
        """A spectrum that lacks some bands, or has wider ones, is compared on what it shares."""
        x = axis_in(item, model.bands)
        if model.sampling.is_usual(x):
            return {}
        same, foreign = np.array_equal(model.sampling.bands_for(x).x, model.bands.x), model.sampling.is_foreign(x)
        return {} if same and not foreign else {"axis": x.astype(float).tobytes(), "foreign": foreign}

    def score(self, model: Model[Classifier], questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        scores = [Scores(np.zeros(len(model.labels)), checks=(TOO_NARROW,))] * len(questioned)
        for group in by_axis(questioned):
            x = axis_in(questioned[group[0]], model.bands)
            if covers(x, model.bands.x).all():
                shared = (OTHER_BANDS,) if model.sampling.is_foreign(x) else ()
                spectra = on_bands([questioned[row] for row in group], model.bands)
                ranking, closeness = self.compare(model, spectra)
                unlikeness = model.outlines.unlikeness(spectra, ranking.argmax(axis=1))
                closeness = np.where(unlikeness[:, None] > model.outlines.foreign, -np.inf, closeness)
                for at, row in enumerate(group):
                    checks = (*shared, OTHER_OUTLINE) if unlikeness[at] > model.outlines.limit else shared
                    scores[row] = Scores(ranking[at], closeness[at], checks)
        return scores

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.spectrum.exhibits.study import study

        return study(self, references, settings, progress)

    def compare(self, model: Model[Classifier], spectra: Values) -> tuple[Values, Values]:
        """As `rank`, from spectra on the model's bands."""
        return self.rank(model.learned.classifier, model.treated(spectra))
