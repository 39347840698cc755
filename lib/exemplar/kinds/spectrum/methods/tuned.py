"""The default method: a discriminant whose preprocessing and form are chosen by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from exemplar.evidence.training import Floats, Indices
from exemplar.kinds.spectrum.axes import FRACTIONS, Bands
from exemplar.kinds.spectrum.methods.base import MOST_INNER, Learned, Model, Spectra, SpectrumMethod
from exemplar.kinds.spectrum.methods.treatment import Recipe, smoothing_window, treat
from exemplar.learning.discriminant import Discriminant, scatter, source_means
from exemplar.options import Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import Progress

SHRINKAGES = (0.1, 0.5, 0.01)
# Fine detail does not carry from one instrument to another, so a model of the broad shape then has the greater say.
BROAD_SHRINKAGE, BROAD_WEIGHT = 0.9, 2
NOISE_FLOOR = 0.3  # of the median band's variance, so that no band gains by seeming quiet


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    shrinkage: float
    nearest: bool = False  # measure to a source's nearest reference, not to its mean; for sources with several looks

    @property
    def form(self) -> str:
        return f"{'nearest reference' if self.nearest else 'nearest mean'}, shrinkage {self.shrinkage:g}"


@dataclass(frozen=True)
class Weighted:
    """A discriminant of weighted bands."""

    choice: Choice
    weights: Values
    discriminant: Discriminant
    references: tuple[Floats, Indices] | None  # and their sources, where the nearest one is measured to
    broad: "Weighted | None" = None  # for a spectrum from another instrument

    def scores(self, treated: Values) -> Floats:
        x = treated * self.weights
        if self.references is None:
            return self.discriminant.scores(x)
        points, y = self.references
        order = np.argsort(y, kind="stable")
        present, starts = np.unique(y[order], return_index=True)
        distances = np.full((len(x), len(self.discriminant.means)), np.inf)
        distances[:, present] = np.minimum.reduceat(self.distances(x, points[order]), starts, axis=1)
        return -np.log1p(distances)

    def distances(self, x: Floats, points: Floats) -> Floats:
        """(n, points): squared, in units of the spread within a source."""
        z, others = (self.discriminant.whiten(each - self.discriminant.centre) for each in (x, points))
        return np.maximum((z**2).sum(axis=1)[:, None] - 2 * z @ others.T + (others**2).sum(axis=1), 0)


def recipes(bands: Bands) -> list[Recipe]:
    """The first is used unless another is clearly better."""
    window, logarithm = smoothing_window(bands), bands.quantity in FRACTIONS
    return [
        Recipe(logarithm, snv=True, window=window, derivative=1),
        Recipe(logarithm, window=window, derivative=1),
        Recipe(logarithm, snv=True),
        Recipe(logarithm, snv=True, window=window + 4, derivative=2),
        Recipe(snv=True, window=5, derivative=1),
        Recipe(),
    ]


def band_weights(treated: Values, y: Indices) -> Values:
    """Bands count for less the more they vary within a source."""
    variances = ((treated - source_means(treated, y, y.max() + 1)[y]) ** 2).mean(axis=0)
    floor = NOISE_FLOOR * np.median(variances) + 1e-6 * variances.mean()
    return (variances + floor) ** -0.5 if floor > 1e-24 * np.mean(treated**2) else np.ones(len(variances))


def fit_choices(treated: Values, y: Indices, count: int, choices: list[Choice]) -> list[Weighted]:
    """Choices of one recipe share the costly part."""
    weights = band_weights(treated, y)
    x = treated * weights
    spread = scatter(x, y, count=count)
    return [
        Weighted(each, weights, spread.discriminant(each.shrinkage), (x, y) if each.nearest else None)
        for each in choices
    ]


def losses(scores: Floats, truth: Indices) -> Values:
    """For each held-out reference: 1 if it is named wrongly, plus the share of wrong sources' fits that beat its own.

    The second part still tells choices apart when all of them name every reference rightly.
    """
    own = scores[np.arange(len(truth)), truth]
    rivals = np.where(np.arange(scores.shape[1]) == truth[:, None], -np.inf, scores).max(axis=1)
    return (rivals >= own) + 1 - np.searchsorted(np.sort(rivals), own) / len(truth)


def try_choices(whole: Spectra, progress: Progress) -> tuple[dict[Choice, Floats], Indices]:
    """Each choice's scores for held-out references, and their sources as columns of those scores."""
    spectra = whole.sample(MOST_INNER)
    y, rounds = spectra.y, spectra.folds(5 if len(spectra.y) < 500 else 3)
    tried: dict[Choice, list[Floats]] = {}
    candidates = recipes(spectra.bands)
    for done, recipe in enumerate(candidates if rounds else ()):
        progress(done / len(candidates), f"Trying preprocessing {done + 1} of {len(candidates)}")
        treated, choices = treat(spectra.values, spectra.bands, recipe), [Choice(recipe, each) for each in SHRINKAGES]
        choices += [Choice(recipe, max(SHRINKAGES), nearest=True)] if spectra is whole else []
        for train, test in rounds:
            for fitted in fit_choices(treated[train], y[train], len(spectra.labels), choices):
                tried.setdefault(fitted.choice, []).append(fitted.scores(treated[test]).astype(np.float32))
    truth = np.concatenate([y[:0], *(y[test] for _, test in rounds)])
    return {choice: np.vstack(scores) for choice, scores in tried.items()}, truth


def choose(tried: dict[Choice, Floats], truth: Indices) -> Choice:
    """The earliest choice within a standard error of the best, since the best of many is partly luck."""
    loss = {choice: losses(scores, truth) for choice, scores in tried.items()}
    best = min(loss.values(), key=lambda each: float(each.mean()))
    return next(choice for choice, own in loss.items() if (own - best).mean() <= (own - best).std() / len(own) ** 0.5)


class Tuned(SpectrumMethod[Weighted]):
    summary = (
        "Tries several preprocessings and forms of shrinkage discriminant analysis on held-out references, and keeps "
        "the one that best tells their sources apart."
    )

    def learn(
        self, spectra: Spectra, settings: Settings, progress: Progress, tuned: Learned[Weighted] | None
    ) -> Learned[Weighted]:
        if tuned:
            choice = tuned.classifier.choice
        else:
            tried, truth = try_choices(spectra, progress)
            choice = choose(tried, truth) if tried else Choice(recipes(spectra.bands)[0], SHRINKAGES[0])

        def fit(choice: Choice) -> Weighted:
            treated = treat(spectra.values, spectra.bands, choice.recipe)
            return fit_choices(treated, spectra.y, len(spectra.labels), [choice])[0]

        fitted, summary = fit(choice), f"Preprocessing: {choice.recipe}. Model: {choice.form}."
        if settings.get("foreign"):
            broad = Choice(Recipe(spectra.bands.quantity in FRACTIONS, snv=True), BROAD_SHRINKAGE)
            fitted = replace(fitted, broad=fit(broad))
            summary += " The order of the candidates also weighs the broad shape, which instruments share."
        return Learned(choice.recipe, fitted, summary)

    def compare(self, model: Model[Weighted], spectra: Values) -> tuple[Values, Values]:
        ranking, closeness = super().compare(model, spectra)
        if broad := model.learned.classifier.broad:
            ranking = ranking + BROAD_WEIGHT * broad.scores(treat(spectra, model.bands, broad.choice.recipe))
        return ranking, closeness

    def rank(self, classifier: Weighted, treated: Values) -> tuple[Values, Values]:
        scores = classifier.scores(treated).astype(float)
        return scores, scores

    def evidence(self, classifier: Weighted, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        # The difference of two squared distances is linear in the spectrum, so it is a sum over bands.
        whiten, x, pair = classifier.discriminant.whiten, treated * classifier.weights, means * classifier.weights
        if classifier.references:
            points, y = classifier.references
            owned = [points[y == source] for source in sources]
            pair = np.array([own[classifier.distances(x[None], own).argmin()] for own in owned])
        return np.asarray(whiten(whiten(pair[0] - pair[1])) * (x - pair.mean(axis=0)))
