"""Harris corners with k nearest neighbours (Murtopo, Priyatna and Mayasari 2022)."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from exemplar.evidence.checks import Check
from exemplar.evidence.ratios.calibration import Calibration
from exemplar.evidence.ratios.claims import CALIBRATION, Enrolment, Verifier
from exemplar.evidence.ratios.rounds import by_label
from exemplar.evidence.training import Floats
from exemplar.kinds.signature.methods.shipped import shipped
from exemplar.kinds.signature.reading.writing import Points, Writing, is_genuine
from exemplar.kinds.signature.writers import writings
from exemplar.options import Option, Settings
from exemplar.records import Exhibit, Measurement, Progress, References

SIDE, MARGIN = 400, 10
CORNERS = 40
METRICS = {"euclidean": "euclidean", "manhattan": "cityblock"}
NEIGHBOURS = Option("k", "Neighbours (k)", "int", 1, "How many of the nearest signatures vote.", choices=(1, 3, 5))
DISTANCE = Option("distance", "Distance", default="euclidean", choices=tuple(METRICS))


def grey_square(writing: Writing) -> Points:
    inner = cv2.resize(writing.ink.astype(np.float32), (SIDE - 2 * MARGIN,) * 2, interpolation=cv2.INTER_AREA)
    return 1 - np.pad(inner.astype(np.float32), MARGIN)


@lru_cache(maxsize=4096)
def corners(writing: Writing) -> Points:
    """The strongest corners from left to right. Where there are too few, they are repeated to make up the number."""
    found = cv2.goodFeaturesToTrack(grey_square(writing), CORNERS, 1e-4, 5, blockSize=5, useHarrisDetector=True)
    points = np.reshape(found, (-1, 2)).astype(np.float32)
    points = points[np.lexsort((points[:, 1], points[:, 0]))]
    return points[np.arange(CORNERS) * len(points) // CORNERS]


def distances(some: Sequence[Writing], others: Sequence[Writing], distance: str) -> Floats:
    rows, columns = ([corners(each).ravel() for each in group] for group in (some, others))
    return np.maximum(cdist(rows, columns, METRICS[distance]), 1)


def vote(to_genuine: Floats, to_forged: Floats, k: int) -> tuple[float, int]:
    """A score that is above 0 where most of the k nearest are genuine, and the k that could be used."""
    majority = min((k + 1) // 2, len(to_genuine), len(to_forged))
    return float(np.log(np.sort(to_forged)[majority - 1] / np.sort(to_genuine)[majority - 1])), 2 * majority - 1


class CornerProfile:
    """The paper's vote where the writer has known forgeries; otherwise the mean distance to the genuine ones."""

    def __init__(self, enrolment: Enrolment, settings: Settings) -> None:
        self._genuine, self._forged = writings(enrolment.known), writings(enrolment.false)
        self._distance, self._k = settings["distance"], settings["k"]
        self.uncalibrated = bool(self._forged)
        self.own: Floats = np.empty(0)
        self._spread = float(SIDE)
        if (count := len(self._genuine)) > 1:
            among = distances(self._genuine, self._genuine, self._distance)
            means = (among.sum(axis=1) - among.diagonal()) / (count - 1)
            self._spread = float(means.mean())
            self.own = np.log(self._spread / means)

    def score(self, item: Measurement) -> float:
        if self._forged:
            return self._vote(item)[0]
        return float(np.log(self._spread / distances([Writing.of(item)], self._genuine, self._distance).mean()))

    def checks(self, item: Measurement, *, leans_true: bool) -> list[Check]:
        if not self._forged:
            return []
        k = self._vote(item)[1]
        nearest = "nearest signature is" if k == 1 else f"majority of the {k} nearest signatures is"
        reason = (
            f"By the places of its corners, the {nearest} {'genuine' if leans_true else 'forged'}, among "
            f"{len(self._genuine)} genuine signatures and {len(self._forged)} known forgeries. This is a bare vote, "
            "which its authors found right 54% of the time. It has no likelihood ratio, and so gives no verdict."
        )
        return [Check.declining("bare vote", reason)]

    def _vote(self, item: Measurement) -> tuple[float, int]:
        genuine, forged = (
            distances([Writing.of(item)], each, self._distance)[0] for each in (self._genuine, self._forged)
        )
        return vote(genuine, forged, self._k)


class HarrisKnn(Verifier):
    summary = (
        "The published method: the places of the strongest corners, and a vote among the nearest genuine signatures "
        "and known forgeries. Its authors found the vote right 54% of the time, so it gives no verdict."
    )
    citation = (
        "Murtopo, Priyatna and Mayasari (2022). Signature verification using the k-nearest neighbor (KNN) algorithm "
        "and using the Harris corner detector feature extraction method. Buana Information Technology and Computer "
        "Sciences 3(2), 35-40."
    )
    version = 2
    options = (NEIGHBOURS, DISTANCE, CALIBRATION)

    def fit(self, enrolment: Enrolment, settings: Settings) -> CornerProfile:
        return CornerProfile(enrolment, settings)

    def shipped(self, settings: Settings) -> Calibration:
        return shipped(f"harris-knn {settings['distance']}")

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        """The paper's table 6: each k and distance, with every signature left out in turn."""
        import polars as pl

        from exemplar.kinds.signature.exhibits.tables import percentages

        groups = [(own, np.array(list(map(is_genuine, own)))) for own in by_label(references.select()).values()]
        groups = [(own, genuine) for own, genuine in groups if 1 < genuine.sum() < len(own) - 1]
        if not groups:
            return []
        rows = []
        for done, (distance, k) in enumerate(product(METRICS, NEIGHBOURS.choices)):
            progress(done / (len(METRICS) * len(NEIGHBOURS.choices)), "Trying each k and distance")
            accepted = []
            for own, genuine in groups:
                for index, row in enumerate(distances(writings(own), writings(own), distance)):
                    others = np.arange(len(own)) != index
                    accepted.append(vote(row[genuine & others], row[~genuine & others], k)[0] > 0)
            truth = np.concatenate([genuine for _, genuine in groups])
            rows.append({"Distance": distance.title(), "k": k, **percentages(truth, np.array(accepted))})
        caption = "Each signature was voted on by the other genuine signatures and known forgeries of its writer."
        return [Exhibit("The vote for each k and distance", pl.DataFrame(rows), caption)]
