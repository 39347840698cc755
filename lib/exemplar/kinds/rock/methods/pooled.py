"""Methods that pool a piece's views, and learn which differences mean another depth and which only another view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import solveh_banded

from exemplar.kinds.images import BackboneMethod
from exemplar.kinds.rock.methods.base import DepthMethod
from exemplar.kinds.rock.methods.views import backbone_statistics, cut_views, texture_statistics
from exemplar.kinds.rock.surface import Surface
from exemplar.kinds.rock.well import Well, depth_folds
from exemplar.learning import weights
from exemplar.learning.calibration import FEWEST_TRIALS, Calibration, Scores, calibrate, fit_sharpness, softmax
from exemplar.learning.discriminant import Discriminant, Floats, Integers, fit_discriminant
from exemplar.learning.splits import folds
from exemplar.options import Settings
from exemplar.records import SEED, Model, Progress

FOLDS = 6
MOST_HELD_OUT = 2400
VIEW_WEIGHT = 0.3  # of the variance between views, beside that between references of one depth
SHRINKAGE = 0.2
# Cracks and stains make a piece unusual in ways that say nothing of its depth. They count a little, since a foreign
# object differs in those ways too.
REMAINDER_WEIGHT = 0.1
LEAD = 0.7  # the least probability of a match; much of the rest usually lies on the next depths
PULLS = (0.01, 0.5, 2.0, 8.0)  # how many references' worth a neighbouring depth counts; the best is chosen by fitting
ALL_VIEWS_UP_TO = 1000  # references; more show the effect of a view well enough with one view each


class _Pooled(DepthMethod):
    feature = "views"

    def learn(
        self, x: Sequence[Floats], y: Integers, groups: Integers, well: Well, settings: Settings, progress: Progress
    ) -> Model:
        views = np.array(x)
        pull, calibration = _tune(views, y, groups, well, progress)
        scale, fitted = _fit(views, y, well)
        return _pulled(fitted, y, well, pull).stored() | calibration.stored() | {"scale": scale, "pull": pull}

    def score(self, model: Model, x: Sequence[Floats]) -> Floats:
        return _scores(Discriminant.restore(model), np.array(x).mean(axis=1) / model["scale"])


class Frozen(BackboneMethod, _Pooled):
    summary = (
        "Describes the rock by the early layers of a pretrained vision network, in tiles at eight turns and under "
        "changed light. It compares that with each depth by discriminant analysis, in which neighbouring depths "
        "support each other."
    )
    citation = "Oquab et al. 2023, arXiv:2304.07193 (the network)"

    def key(self, settings: Settings) -> str:
        return f"rock-frozen-1-{weights.digest(settings['backbone'])}"

    def measure(self, surface: Surface, settings: Settings) -> Floats:
        return backbone_statistics(cut_views(surface), backbone=settings["backbone"])


class Texture(_Pooled):
    summary = (
        "Like the default, but describes the rock by its contrast at eight scales. It needs no pretrained network, "
        "and is less accurate."
    )

    def key(self, settings: Settings) -> str:
        return "rock-texture-1"

    def measure(self, surface: Surface, settings: Settings) -> Floats:
        return texture_statistics(cut_views(surface))


def smooth_along(means: Floats, counts: Integers, depths: Floats, *, spacing: float, pull: float) -> Floats:
    """Each depth's mean drawn towards its neighbours', as if the rock changed by a random walk down the hole.

    `depths` ascend. A depth with no references is interpolated, and a wide gap passes on little.
    """
    if len(means) == 1:
        return means
    links = pull * spacing / np.maximum(np.diff(depths), spacing / 4)
    diagonal = counts + np.append(links, 0) + np.append(0, links)
    return solveh_banded(np.array([np.append(0, -links), diagonal]), counts[:, None] * np.nan_to_num(means))


def _tune(views: Floats, y: Integers, groups: Integers, well: Well, progress: Progress) -> tuple[float, Calibration]:
    """The pull of neighbours and the limits of a verdict, from held-out references."""
    rounds = folds(y, groups, FOLDS)
    # With one specimen a depth, the test is whether its neighbours alone can place it.
    sparse = 2 * sum(len(test) for _, test in rounds) < len(y) and len(well.labels) >= 2 * FEWEST_TRIALS
    if sparse or not rounds:
        rounds = depth_folds(y, FOLDS)
    if not rounds:
        return PULLS[0], Calibration()
    rng, held_out, strained, tested = np.random.default_rng(SEED), [], [], []
    for number, (train, test) in enumerate(rounds):
        progress(number / (len(rounds) + 1), "Testing on held-out references")
        tested.append(rng.permutation(test)[: MOST_HELD_OUT // FOLDS])
        scale, fitted = _fit(views[train], y[train], well)
        held, possible = views[tested[-1]] / scale, sparse | np.isin(np.arange(len(well.labels)), y[train])
        scores = [_scores(_pulled(fitted, y[train], well, pull), held.mean(axis=1)) for pull in PULLS]
        held_out.append(np.where(possible, scores, -np.inf))
        strained.append(_scores(fitted, held.reshape(2 * len(held), -1, len(scale)).mean(axis=1)).max(axis=1))
    truth, by_pull = y[np.concatenate(tested)], np.concatenate(held_out, axis=1)
    best = int(np.argmin([_surprise(each, truth) for each in by_pull]))
    calibration = calibrate(Scores(by_pull[best]), truth, lead=LEAD)
    if calibration.far is not None:
        # References share a camera and a day. Only what is stranger than the harsh or the soft half of their views
        # is excluded, so that a change of focus alone does not give `no match`.
        far = min(calibration.far, float(np.quantile(np.concatenate(strained), 0.01)))
        calibration = replace(calibration, far=far)
    # Neighbours cannot show how close a piece of the very same depth comes, so they never support a match.
    return PULLS[best], replace(calibration, close=None) if sparse else calibration


def _scores(fitted: Discriminant, x: Floats) -> Floats:
    return -np.log1p(fitted.distances(x) + REMAINDER_WEIGHT * fitted.remainder(x)[:, None])


def _fit(views: Floats, y: Integers, well: Well) -> tuple[Floats, Discriminant]:
    """Each feature's scale, and the discriminant of the scaled features."""
    means = views.mean(axis=1, keepdims=True, dtype=np.float64)
    if len(views) > ALL_VIEWS_UP_TO:
        one = np.take_along_axis(views, (np.arange(len(views)) % views.shape[1])[:, None, None], axis=1) - means
        changes = np.concatenate([one, -one], axis=1)
    else:
        changes = views - means
    scale = np.sqrt(means.var(axis=(0, 1)) + changes.var(axis=(0, 1))) + 1e-6
    rows = ((means + np.sqrt(VIEW_WEIGHT) * changes) / scale).reshape(-1, len(scale))
    return scale, fit_discriminant(rows, y.repeat(changes.shape[1]), count=len(well.labels), shrinkage=SHRINKAGE)


def _pulled(fitted: Discriminant, y: Integers, well: Well, pull: float) -> Discriminant:
    counts = np.bincount(y, minlength=len(well.labels))
    return replace(fitted, means=smooth_along(fitted.means, counts, well.middles, spacing=well.spacing, pull=pull))


def _surprise(scores: Floats, truth: Integers) -> float:
    """Minus the log-probability of the true depths, at the sharpness that suits these scores."""
    known = np.isfinite(scores[np.arange(len(truth)), truth])
    scores, truth = scores[known], truth[known]
    if len(truth) < FEWEST_TRIALS:
        return 0.0
    return float(-np.log(softmax(scores, fit_sharpness(scores, truth))[np.arange(len(truth)), truth] + 1e-9).sum())
