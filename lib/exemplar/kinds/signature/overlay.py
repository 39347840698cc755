"""One signature laid over another. Nobody signs twice alike, so a near-exact fit means a tracing or a copy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.evidence.training import Floats
from exemplar.kinds.signature.reading.writing import Points, Writing, turning

COPY_GAP = 0.012  # in radii of the signature; the steadiest writers of the calibration sets stay above it
TRACING_GAP, TRACING_SHARE = 0.025, 0.4  # up to here, a gap is suspect at this share of the writer's usual one
GAP_PERCENTILE = 75  # a copy may have lost or gained a stroke
CUTS = 0.04, 0.08, 0.12, 0.17, 0.22  # shares of the path that a copy may have lost at either end
TURNS = np.exp(1j * np.radians(np.arange(0, 360, 4))).astype(np.complex64)
CUT_TURNS = TURNS[[-1, 0, 1]]
TURNED_PENALTY = 1.25  # beyond 45 degrees, or a scribble would often fit another best upside down
MAP_SIDE, MAP_RADIUS = 192, 36  # pixels of the distance map, and of a signature's radius on it
COARSE_POINTS, FITTED_POINTS, NEAR_POINTS = 40, 100, 700
HOPELESS = (0.12, 0.08, 0.06, 0.05, 0.04, 0.035, 0.03, 0.03, 0.03, 0.03, 0.03, 0.03)  # gaps that end a fit, by round
MOST_POSED = 48  # of many signatures, those whose ink lies most alike about its centre
TRIED, CLOSE = 2, 1.1  # the best coarse fit is refined, and the next if its gap is within this factor


@dataclass(frozen=True)
class Overlay:
    index: int  # of the other signature
    gap: float  # three quarters of either signature's path lies within this of the other's, in radii
    matrix: Points  # 2 by 3, from the questioned signature's pixels to the other's

    @property
    def scale(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.matrix[:, :2]))))


class _Path:
    """Centre lines about their centre, with a root-mean-square radius of 1. Poses take them as complex numbers."""

    def __init__(self, writing: Writing) -> None:
        self.centre, self.radius = writing.strokes.mean(axis=0), writing.radius
        along = np.argsort((writing.strokes @ turning(writing.axis))[:, 0], kind="stable")
        self.points = (writing.strokes[along] - self.centre) / self.radius
        self.few, self.many = _evenly(self.points, FITTED_POINTS), _evenly(self.points, NEAR_POINTS)
        whole = self.points.view(np.complex64)[:, 0]
        self.coarse = _evenly(whole, COARSE_POINTS)
        ends = (round(cut * len(whole)) for cut in CUTS)
        parts = [part for end in ends for part in (whole[end:], whole[: len(whole) - end])]
        self.cut_centres, self.cut_radii = np.array([each.mean() for each in parts]), np.array([*map(np.std, parts)])
        paper = np.ones(MAP_SIDE**2, np.uint8)
        paper[_on_map(whole)] = 0
        distances = cv2.distanceTransform(paper.reshape(MAP_SIDE, -1), cv2.DIST_L2, 3)
        self.distances = np.rint(4 * distances.clip(max=MAP_RADIUS / 5)).astype(np.uint8).ravel()
        self.turned = _on_map(TURNS[:, None] * self.coarse)


_path = lru_cache(maxsize=1024)(_Path)


def _evenly(points: Points, most: int) -> Points:
    return points[np.linspace(0, len(points) - 1, min(most, len(points))).astype(int)]


def _on_map(points: NDArray[Any]) -> NDArray[np.int32]:
    rows, columns = ((each * MAP_RADIUS + MAP_SIDE / 2).clip(0, MAP_SIDE - 1) for each in (points.imag, points.real))
    return rows.astype(np.int32) * MAP_SIDE + columns.astype(np.int32)


def best_overlay(questioned: Writing, others: Sequence[Writing], *, thorough: bool = False) -> Overlay:
    """The one that it covers best after shifting, turning and stretching. Only a `thorough` fit finishes a poor one."""
    unlike = np.abs(np.array([each.radii for each in others]) - questioned.radii).sum(axis=1)
    paths = {index: _path(others[index]) for index in np.argsort(unlike, kind="stable")[:MOST_POSED].tolist()}
    own = _path(questioned)
    poses = {index: _pose(own, path) for index, path in paths.items()}
    best = sorted(poses, key=lambda index: poses[index][0])[:TRIED]
    best = [index for index in best if poses[index][0] <= CLOSE * poses[best[0]][0]]
    fits = (_fitted(own, paths[index], *poses[index][1:], index, thorough=thorough) for index in best)
    return min(fits, key=lambda overlay: overlay.gap)


def _pose(own: _Path, other: _Path) -> tuple[float, complex, complex]:
    """The least coarse gap, and the factor and shift that give it: whole at any turn, or with an end of either cut."""
    scales = np.concatenate([other.cut_radii, 1 / own.cut_radii])[:, None] * CUT_TURNS
    cuts = len(own.cut_radii)
    shifts = np.vstack([np.repeat(other.cut_centres[:, None], 3, 1), -scales[cuts:] * own.cut_centres[:, None]]).ravel()
    factors, shifts = np.concatenate([TURNS, scales.ravel()]), np.concatenate([np.zeros_like(TURNS), shifts])
    cut = slice(len(TURNS), None)
    there = np.vstack([own.turned, _on_map(factors[cut, None] * own.coarse + shifts[cut, None])])
    back = np.vstack(
        [other.turned[-np.arange(len(TURNS))], _on_map((other.coarse - shifts[cut, None]) / factors[cut, None])]
    )
    gaps = other.distances.take(there).sum(axis=1) + own.distances.take(back).sum(axis=1)
    best = (gaps * np.where(factors.real > np.abs(factors.imag), 1, TURNED_PENALTY)).argmin()
    return float(gaps[best]), factors[best], shifts[best]


def _nearest(some: Points, others: Points) -> tuple[Floats, Points]:
    found = others[((others**2).sum(axis=1) - 2 * some @ others.T).argmin(axis=1)]
    return np.hypot(*(some - found).T), found


def _gap(there: Floats, back: Floats) -> float:
    return float(max(np.sort(each)[len(each) * GAP_PERCENTILE // 100] for each in (there, back)))


def _fitted(own: _Path, other: _Path, factor: complex, shift: complex, index: int, *, thorough: bool) -> Overlay:
    """Iterative closest points, drawn from both sides so that the signature cannot shrink onto a single stroke."""
    solved = np.array([[factor.real, factor.imag], [-factor.imag, factor.real], [shift.real, shift.imag]], np.float32)
    for step, hopeless in enumerate(HOPELESS):
        linear, moved = solved[:2], solved[2]
        mine, theirs = (each.many if step < len(HOPELESS) - 1 else each.points for each in (own, other))
        there, ahead = _nearest(own.few @ linear + moved, theirs)
        back, behind = _nearest((other.few - moved) @ np.linalg.pinv(linear), mine)
        if _gap(there, back) > hopeless and not thorough:
            break
        gaps = np.concatenate([there, back])
        # What one has and the other lacks must not pull at the fit.
        weights = ((gaps <= 2 * _gap(there, back)) / np.hypot(gaps, COPY_GAP) ** 0.5)[:, None]
        starts = np.column_stack([np.vstack([own.few, behind]), np.ones(len(weights))])
        solved = np.linalg.lstsq(starts * weights, np.vstack([ahead, other.few]) * weights)[0].astype(np.float32)
    linear = linear * other.radius / own.radius
    matrix = np.column_stack([linear.T, moved * other.radius + other.centre - own.centre @ linear])
    return Overlay(index, _gap(there, back), matrix.astype(np.float32))


def copies_among(
    signatures: Sequence[Writing], gap: float, exempt: Callable[[int, int], bool] = lambda one, other: False
) -> list[Overlay | None]:
    """For each signature, another that it lies over within this gap, if there is one."""
    found: list[Overlay | None] = [None] * len(signatures)
    for one, signature in enumerate(signatures):
        if not (earlier := [other for other in range(one) if not exempt(one, other)]):
            continue
        if (overlay := best_overlay(signature, [signatures[other] for other in earlier])).gap < gap:
            other, back = earlier[overlay.index], cv2.invertAffineTransform(overlay.matrix).astype(np.float32)
            found[one], found[other] = replace(overlay, index=other), found[other] or Overlay(one, overlay.gap, back)
    return found


@lru_cache(maxsize=256)
def originals(signatures: tuple[Writing, ...]) -> tuple[list[int], float]:
    """For each signature, its own index or that of the first that it copies; and the gap that marks a tracing."""
    first, gaps = [0] if signatures else [], []
    for index in range(1, len(signatures)):
        overlay = best_overlay(signatures[index], signatures[:index])
        first.append(first[overlay.index] if overlay.gap < COPY_GAP else index)
        if overlay.gap >= COPY_GAP:
            gaps.append(overlay.gap)
    return first, float(np.clip(TRACING_SHARE * np.median(gaps or [0]), COPY_GAP, TRACING_GAP))
