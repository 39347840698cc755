"""The default method: a discriminant whose preprocessing and form are chosen by validation among the references."""

from dataclasses import asdict, dataclass

import numpy as np

from exemplar.kinds.spectrum.axes import FRACTIONS, Bands
from exemplar.kinds.spectrum.method import MOST_INNER, UNKNOWN_RATE, SpectrumMethod, Training
from exemplar.kinds.spectrum.treatment import Recipe, treat
from exemplar.learning.calibration import Scores, calibrate
from exemplar.learning.discriminant import Discriminant, Floats, scatter, source_means
from exemplar.learning.splits import Indices, folds
from exemplar.options import Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Model, Progress

SHRINKAGES = (0.1, 0.5, 0.01)
MOST_TESTED = 1000  # references, to set the limits of a large collection
NOISE_FLOOR = 0.3  # of the median band's variance, so that no band gains by seeming quiet


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    shrinkage: float
    nearest: bool  # measure to a source's nearest reference, not to its mean; for sources with several looks

    @property
    def form(self) -> str:
        return f"{'nearest reference' if self.nearest else 'nearest mean'}, shrinkage {self.shrinkage:g}"


def recipes(bands: Bands) -> list[Recipe]:
    """The first is used unless another is clearly better."""
    window, logarithm = max(7, len(bands.x) // 75 | 1), bands.quantity in FRACTIONS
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


def reference_distances(model: Discriminant, x: Floats, references: Floats) -> Floats:
    """(n, references): squared, in units of the spread within a source."""
    z, points = model.whiten(x - model.centre), model.whiten(references - model.centre)
    return np.maximum((z**2).sum(axis=1)[:, None] - 2 * z @ points.T + (points**2).sum(axis=1), 0)


def nearest_scores(model: Discriminant, x: Floats, references: Floats, y: Indices) -> Floats:
    """As `Discriminant.scores`, to the nearest of each source's references."""
    order = np.argsort(y, kind="stable")
    present, starts = np.unique(y[order], return_index=True)
    distances = np.full((len(x), len(model.means)), np.inf)
    distances[:, present] = np.minimum.reduceat(reference_distances(model, x, references[order]), starts, axis=1)
    return -np.log1p(distances)


def losses(scores: Floats, truth: Indices) -> Values:
    """For each held-out reference: 1 if it is named wrongly, plus the share of wrong sources' fits that beat its own.

    The second part still tells choices apart when all of them name every reference rightly.
    """
    own = scores[np.arange(len(truth)), truth]
    rivals = Scores(scores).without(truth).fit
    return (rivals >= own) + 1 - np.searchsorted(np.sort(rivals), own) / len(truth)


def try_choices(training: Training, progress: Progress) -> tuple[dict[Choice, Floats], Indices]:
    """Each choice's scores for the held-out references, and their sources as columns of those scores."""
    rows, rounds = training.inner(5 if len(training.y) < 500 else 3)
    if not rounds:
        return {}, np.zeros(0, np.intp)
    spectra, (sources, y) = training.spectra[rows], np.unique(training.y[rows], return_inverse=True)
    forms = [(shrinkage, False) for shrinkage in SHRINKAGES]
    if len(training.y) <= MOST_INNER:
        forms.append((max(SHRINKAGES), True))
    tried: dict[Choice, list[Floats]] = {}
    candidates = recipes(training.bands)
    for done, recipe in enumerate(candidates):
        progress(done / (len(candidates) + 1), f"Trying preprocessing {done + 1} of {len(candidates)}")
        treated = treat(spectra, training.bands, recipe)
        for train, test in rounds:
            x = treated * band_weights(treated[train], y[train])
            spread = scatter(x[train], y[train], count=len(sources))
            for shrinkage, nearest in forms:
                model = spread.discriminant(shrinkage)
                scores = nearest_scores(model, x[test], x[train], y[train]) if nearest else model.scores(x[test])
                tried.setdefault(Choice(recipe, shrinkage, nearest), []).append(scores.astype(np.float32))
    truth = np.concatenate([y[test] for _, test in rounds])
    return {choice: np.vstack(scores) for choice, scores in tried.items()}, truth


def choose(tried: dict[Choice, Floats], truth: Indices) -> Choice:
    """The earliest choice within a standard error of the best, since the best of many is partly luck."""
    loss = {choice: losses(scores, truth) for choice, scores in tried.items()}
    best = min(loss.values(), key=lambda each: float(each.mean()))
    return next(choice for choice, own in loss.items() if (own - best).mean() <= (own - best).std() / len(own) ** 0.5)


def _fit(treated: Values, y: Indices, count: int, choice: Choice) -> Model:
    weights = band_weights(treated, y)
    x = treated * weights
    discriminant = scatter(x, y, count=count).discriminant(choice.shrinkage)
    neighbours = {"points": x, "point_sources": y} if choice.nearest else {}
    return discriminant.stored() | neighbours | {"weights": weights}


class Tuned(SpectrumMethod):
    summary = (
        "Tries several preprocessings and forms of shrinkage discriminant analysis on held-out references, and keeps "
        "the one that best tells their sources apart."
    )

    def learn(self, training: Training, settings: Settings, progress: Progress) -> Model:
        tried, truth = try_choices(training, progress)
        choice = choose(tried, truth) if tried else Choice(recipes(training.bands)[0], SHRINKAGES[0], nearest=False)
        treated = treat(training.spectra, training.bands, choice.recipe)
        count, y = len(training.labels), training.y
        model, rng = _fit(treated, y, count, choice), np.random.default_rng(SEED)
        if not tried:  # each reference is then an item of no known source to all the others
            rows = rng.permutation(len(y))[:MOST_TESTED]
            held_out, truth = self.score(model, treated[rows]).without(y[rows]), y[rows]
        elif len(y) > MOST_INNER:  # the choice was made on a sample, but the limits must face every rival
            train, test = folds(y, training.groups, 5)[0]
            test = rng.permutation(test)[:MOST_TESTED]
            held_out, truth = self.score(_fit(treated[train], y[train], count, choice), treated[test]), y[test]
        else:
            held_out = Scores(tried[choice].astype(float))
        own = {"recipe": asdict(choice.recipe), "chosen": f"Preprocessing: {choice.recipe}. Model: {choice.form}."}
        return model | calibrate(held_out, truth, unknown_rate=UNKNOWN_RATE).stored() | own

    def score(self, model: Model, treated: Values) -> Scores:
        discriminant, x = Discriminant.restore(model), treated * model["weights"]
        if "points" in model:
            return Scores(nearest_scores(discriminant, x, model["points"], model["point_sources"]))
        return Scores(discriminant.scores(x))

    def evidence(self, model: Model, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        # The difference of two squared distances is linear in the spectrum, so it is a sum over bands.
        discriminant, x, pair = Discriminant.restore(model), treated * model["weights"], means * model["weights"]
        if "points" in model:
            owned = [model["points"][model["point_sources"] == source] for source in sources]
            pair = np.array([own[reference_distances(discriminant, x[None], own).argmin()] for own in owned])
        return np.asarray(discriminant.whiten(discriminant.whiten(pair[0] - pair[1])) * (x - pair.mean(axis=0)))
