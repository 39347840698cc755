"""One signature laid over another. Nobody signs twice alike, so a near-exact fit means a tracing or a copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from exemplar.kinds.signature.writing import Points, Writing, turning

COPY_GAP = 0.012  # in radii of the signature; the steadiest writers of the calibration sets stay above it
TRACING_GAP, TRACING_SHARE = 0.025, 0.4  # up to here, a gap is suspect at this share of the writer's usual one
GAP_PERCENTILE = 75  # a copy may have lost or gained a stroke
COARSE_TURNS = np.stack([turning(degrees) for degrees in range(-45, 46, 3)])
MAP_SIDE, MAP_RADIUS = 192, 36  # pixels of the distance map, and of a signature's radius on it
FITTED_POINTS, ROUNDS = 150, 12
TRIED = 2  # references fitted finely, of those that fit best coarsely


@dataclass(frozen=True)
class Overlay:
    index: int  # of the reference
    gap: float  # three quarters of either signature's path lies within this of the other's, in radii
    matrix: Points  # 2 by 3, from the questioned signature's pixels to the reference's


class _Path:
    """Centre lines about their centre, with a root-mean-square radius of 1."""

    def __init__(self, writing: Writing) -> None:
        self.centre = writing.strokes.mean(axis=0)
        self.radius = writing.radius
        self.points = (writing.strokes - self.centre) / self.radius
        self.few = self.points[np.linspace(0, len(self.points) - 1, FITTED_POINTS).astype(int)]
        self.tree = KDTree(self.points, balanced_tree=False)
        paper = np.ones((MAP_SIDE, MAP_SIDE), np.uint8)
        paper[_on_map(self.points)] = 0
        self.distances = cv2.distanceTransform(paper, cv2.DIST_L2, 3).astype(np.float16)


_path = lru_cache(maxsize=512)(_Path)


def _on_map(points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    pixels = (points * MAP_RADIUS + MAP_SIDE / 2).clip(0, MAP_SIDE - 1).astype(int)
    return pixels[..., 1], pixels[..., 0]


def best_overlay(questioned: Writing, references: Sequence[Writing]) -> Overlay:
    """The reference that it covers best after shifting, turning and stretching."""
    own, paths = _path(questioned), [_path(each) for each in references]
    turned = _on_map(own.few @ COARSE_TURNS)
    coarse = np.array([path.distances[turned].mean(axis=1, dtype=np.float32) for path in paths])
    fits = (
        _fitted(own, paths[index], COARSE_TURNS[coarse[index].argmin()], int(index))
        for index in np.argsort(coarse.min(axis=1))[:TRIED]
    )
    return min(fits, key=lambda overlay: overlay.gap)


def _fitted(own: _Path, other: _Path, turn: Points, index: int) -> Overlay:
    """Iterative closest points, drawn from both sides so that the signature cannot shrink onto a single stroke."""
    linear, shift = turn, np.zeros(2)
    for _ in range(ROUNDS):
        there, ahead = other.tree.query(own.few @ linear + shift)
        back, behind = own.tree.query((other.few - shift) @ np.linalg.pinv(linear))
        gaps = np.concatenate([there, back])
        weights = 1 / np.hypot(gaps, COPY_GAP)[:, None] ** 0.5
        starts = np.column_stack([np.vstack([own.few, own.points[behind]]), np.ones(len(gaps))])
        solved = np.linalg.lstsq(starts * weights, np.vstack([other.points[ahead], other.few]) * weights)[0]
        linear, shift = solved[:2], solved[2]
    gap = np.percentile([there, back], GAP_PERCENTILE, axis=1).max()
    linear = linear * other.radius / own.radius
    matrix = np.column_stack([linear.T, shift * other.radius + other.centre - own.centre @ linear])
    return Overlay(index, float(gap), matrix.astype(np.float32))


@lru_cache(maxsize=256)
def originals(references: tuple[Writing, ...]) -> tuple[list[int], float]:
    """For each signature, its own index or that of the first that it copies; and the gap that marks a tracing."""
    first, gaps = [0] if references else [], []
    for index in range(1, len(references)):
        overlay = best_overlay(references[index], references[:index])
        first.append(first[overlay.index] if overlay.gap < COPY_GAP else index)
        if overlay.gap >= COPY_GAP:
            gaps.append(overlay.gap)
    return first, float(np.clip(TRACING_SHARE * np.median(gaps or [0]), COPY_GAP, TRACING_GAP))
