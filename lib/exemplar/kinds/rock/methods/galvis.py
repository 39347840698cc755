"""The two classifiers of Galvis, Corzo and Arguello (2014), and the paper's charts of them."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError
from exemplar.evidence.training import Distinct, Floats, Indices
from exemplar.kinds.fingerprints import fingerprint_of
from exemplar.kinds.rock.methods.base import Arranged, DepthMethod, pairs_won
from exemplar.kinds.rock.methods.gabor import STATISTICS, TILES, cut_tiles, gabor_features
from exemplar.kinds.rock.surface import Surface
from exemplar.options import Option, Settings
from exemplar.records import Exhibit, Progress, References

TAUS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5)  # in standard deviations of a feature over the reference tiles
STEPS = 500  # to a standard deviation: differences are counted in 16 bits, at twice the speed
MOST_REFERENCES = 5000
TILE_PAIRS = 6_000_000  # compared while fitting; held-out references are sampled to stay near this
PAPER_WEIGHTS = {"deviation": 1.2, "contrast": 1.6, "homogeneity": 1.6}


@dataclass(frozen=True)
class Gallery:
    """The reference tiles, standardised and weighted."""

    tiles: Floats  # (statistics, filters, tiles), with the tiles in order of source
    sources: Indices
    centre: Floats
    gain: Floats
    tau: float = 0

    @classmethod
    def of(cls, x: Sequence[Floats], y: Indices, weights: Floats) -> Self:
        tiles = np.concatenate([x[each] for each in np.argsort(y, kind="stable")])
        centre, gain = tiles.mean(axis=0), (weights / (tiles.std(axis=0) + 1e-9)).astype(np.float32)
        scaled = ((tiles - centre) * gain)[..., weights > 0]
        return cls(np.ascontiguousarray(scaled.T), _by_tile(y, x, y), centre, gain)

    def scale(self, tiles: Floats) -> Floats:
        """(tiles, statistics, filters)."""
        return ((tiles - self.centre) * self.gain)[..., self.gain[0] > 0].swapaxes(1, 2)

    def best_by_source(self, values: Floats) -> Floats:
        """The last axis runs over tiles, and then over sources."""
        return np.maximum.reduceat(values, np.flatnonzero(np.diff(self.sources, prepend=-1)), axis=-1)


class _Gabor(DepthMethod[Gallery]):
    citation = "Galvis, Corzo and Arguello 2014, doi:10.15446/esrj.v18n2.39716"
    feature = "gabor"
    options = (
        Option(
            "tile_size",
            "Tile size",
            "int",
            0,
            "In pixels; 0 takes the largest that gives 12 tiles.",
            minimum=0,
            maximum=512,
        ),
        Option("border_trim", "Border trim", "float", 2.0, "Percent cut from each side.", minimum=0, maximum=40),
        *(
            Option(
                f"weight_{name}",
                f"Weight of {name}",
                "float",
                1.0,
                f"0 leaves it out. The paper's weighted variant uses {PAPER_WEIGHTS.get(name, 1)}.",
                minimum=0,
                maximum=4,
            )
            for name in STATISTICS
        ),
    )
    taus: Sequence[float] = (0.0,)  # those that fitting chooses from

    @abstractmethod
    def tile_likeness(
        self, gallery: Gallery, x: Sequence[Floats], taus: Sequence[float], mixes: Floats
    ) -> Iterator[Floats]:
        """For each item in turn, (taus, mixes, reference tiles): how like each is the item's most alike tile.

        A row of `mixes` has 1 for each statistic that counts, and 0 for the others.
        """

    def key(self, settings: Settings) -> str:
        return f"rock-gabor-1-{settings['tile_size']}-{settings['border_trim']:g}"

    def measure(self, surface: Surface, settings: Settings) -> Floats:
        if 0 < settings["tile_size"] < 16:
            raise InputError("the tile size must be at least 16 pixels, or 0 to suit the image")
        return gabor_features(cut_tiles(surface, side=settings["tile_size"], trim=settings["border_trim"] / 100))

    def tune(self, data: Arranged, settings: Settings, progress: Progress) -> tuple[Gallery, Floats, Indices]:
        gallery = _gallery(data, settings)
        scores, truth = self.held_out(gallery, data, self.taus, _whole(gallery), progress)
        best = _best_tau(scores[:, 0], truth)
        return replace(gallery, tau=self.taus[best]), scores[best, 0], truth

    def relearn(self, tuned: Gallery, data: Arranged, settings: Settings) -> Gallery:
        return replace(_gallery(data, settings), tau=tuned.tau)

    def likeness(self, learned: Gallery, x: Sequence[Floats]) -> Floats:
        alike = self.tile_likeness(learned, x, [learned.tau], _whole(learned))
        return np.array([learned.best_by_source(each[0, 0]) for each in alike], np.float64)

    def held_out(
        self,
        gallery: Gallery,
        data: Arranged,
        taus: Sequence[float],
        mixes: Floats,
        progress: Progress,
    ) -> tuple[Floats, Indices]:
        """Scores (taus, mixes, tested, sources) of references against all other specimens, and their true sources."""
        x, y, groups = data.x, data.y, data.groups
        count = int(np.clip(TILE_PAIRS // (TILES * len(gallery.sources)), 40, 400))
        tested, specimens = np.arange(len(y))[:count], _by_tile(groups, x, y)
        scores = []
        for done, alike in enumerate(self.tile_likeness(gallery, [x[each] for each in tested], taus, mixes)):
            progress(done / len(tested), "Testing on held-out references")
            scores.append(gallery.best_by_source(np.where(specimens == groups[tested[done]], -np.inf, alike)))
        return np.stack(scores, axis=2).astype(np.float64), y[tested]

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.rock.exhibits.descriptors import descriptor_charts, pair_matrix
        from exemplar.kinds.rock.exhibits.study import subset_chart, tau_chart

        data = self.arrange(Distinct.of(references.select(), fingerprint_of).training, settings)
        gallery = _gallery(data, settings)
        nearest, truth = GaborL2().held_out(gallery, data, [0], _whole(gallery), progress)
        known = np.isfinite(nearest[0, 0, np.arange(len(truth)), truth])
        if not known.any() or nearest.shape[-1] < 2:
            raise InputError("these charts need two depths, and a depth with two specimens so that one can be held out")

        def accuracies(scores: Floats) -> tuple[float, float]:
            scores = scores[known]
            return float((scores.argmax(axis=1) == truth[known]).mean()), float(pairs_won(scores, truth[known]).mean())

        counted = GaborThreshold().held_out(gallery, data, TAUS, _whole(gallery), progress)[0][:, 0]
        tau = TAUS[best := _best_tau(counted, truth)]
        names = [name for name in STATISTICS if settings[f"weight_{name}"]]
        subsets = [each for size in range(max(len(names) - 2, 1), len(names) + 1) for each in combinations(names, size)]
        mixes = np.array([[name in subset for name in names] for subset in subsets], np.float32)
        by_subset = self.held_out(gallery, data, [tau], mixes, progress)[0][0]
        return [
            tau_chart(dict(zip(TAUS, map(accuracies, counted), strict=True)), accuracies(nearest[0, 0]), tau),
            subset_chart(dict(zip(subsets, map(accuracies, by_subset), strict=True)), names),
            *descriptor_charts(data, nearest[0, 0, known], truth[known]),
            pair_matrix(
                data.well, {"gabor-threshold": counted[best, known], "gabor-l2": nearest[0, 0, known]}, truth[known]
            ),
        ]


class GaborThreshold(_Gabor):
    summary = (
        "The paper's hard threshold: of the 504 Gabor features of a tile, it counts those within tau of a reference "
        "tile's, and names the depth with the highest count. The turn of the piece and the light affect it."
    )
    taus = TAUS

    def tile_likeness(
        self, gallery: Gallery, x: Sequence[Floats], taus: Sequence[float], mixes: Floats
    ) -> Iterator[Floats]:
        def whole_steps(values: Floats) -> NDArray[np.int16]:
            return np.rint(np.clip(values * STEPS, -16000, 16000)).astype(np.int16)

        references = whole_steps(gallery.tiles)
        for item in x:
            counts = np.empty((len(item), len(taus), len(references), references.shape[2]), np.uint8)
            for tile, features in enumerate(whole_steps(gallery.scale(item))):
                for statistic, values in enumerate(features):
                    apart = np.abs(references[statistic] - values[:, None])
                    for row, tau in enumerate(taus):
                        near = (apart <= round(tau * STEPS)).view(np.uint8)
                        near.sum(axis=0, dtype=np.uint8, out=counts[tile, row, statistic])
            yield (mixes @ counts).max(axis=0)


class GaborL2(_Gabor):
    summary = (
        "The paper's Euclidean rule: it names the depth of the reference tile whose 504 Gabor features are nearest to "
        "those of any tile of the piece. The turn of the piece and the light affect it."
    )

    def tile_likeness(
        self, gallery: Gallery, x: Sequence[Floats], taus: Sequence[float], mixes: Floats
    ) -> Iterator[Floats]:
        lengths = np.einsum("sft,sft->st", gallery.tiles, gallery.tiles)[:, None]
        for item in x:
            tiles = np.ascontiguousarray(gallery.scale(item).swapaxes(0, 1))
            squared = (tiles**2).sum(axis=2, keepdims=True) - 2 * tiles @ gallery.tiles + lengths
            yield -np.log1p(np.maximum(np.tensordot(mixes, squared, 1).min(axis=1), 0))[None]


def _gallery(data: Arranged, settings: Settings) -> Gallery:
    if len(data.x) > MOST_REFERENCES:
        raise InputError(f"the Gabor methods compare every tile, and take at most {MOST_REFERENCES:,} references")
    weights = np.array([settings[f"weight_{name}"] for name in STATISTICS])
    if not weights.any():
        raise InputError("at least one feature weight must be above 0")
    return Gallery.of(data.x, data.y, weights)


def _by_tile(values: Indices, x: Sequence[Floats], y: Indices) -> Indices:
    """Each reference's value once for each of its tiles, in the gallery's order."""
    order = np.argsort(y, kind="stable")
    return values[order].repeat([len(x[each]) for each in order])


def _whole(gallery: Gallery) -> Floats:
    return np.ones((1, len(gallery.tiles)), np.float32)


def _best_tau(scores: Floats, truth: Indices) -> int:
    """The one that wins the most choices between two depths; of equals, the nearest to the middle of the range."""
    order = np.argsort(np.abs(np.arange(len(scores)) - len(scores) // 2), kind="stable")
    return int(max(order, key=lambda each: np.nansum(pairs_won(scores[each], truth))))
