"""What was on the form before it was signed: ruled lines, rows of type and dotted lines."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.evidence.training import Indices
from exemplar.kinds.signature.reading.ink import Mask, kept_parts, linked, marks_of, square

MOST_SKEW = np.radians(4)
MOST_LINES = 400  # tried in each direction, the fullest first
SHORTEST_RULE = 200  # pixels
CORNER = 5  # pixels within which two rules meet
SLENDERNESS = 90  # a hand does not stay straight for this many stroke widths
ROW_LETTERS = 5  # of one height on one base line, which handwriting does not achieve
WORD_LETTERS = 4
ROW_NEIGHBOURS = 40
FEW_MARKS = 400  # are searched sooner than SciPy is imported
PARAGRAPH_LETTERS = 40
TALLER_THAN_TYPE = 2.3  # handwriting, in heights of a small printed letter


def without_rules(ink: Mask, *, share: float) -> Mask:
    """Removes ruled lines longer than `share` of the image's side, and keeps the strokes that cross them."""
    across = _without_level_rules(ink, np.zeros_like(ink), share)
    erased = cv2.dilate(ink - across, square(CORNER)).astype(np.uint8)
    return _without_level_rules(across.T.copy(), erased.T, share).T.copy()


def _without_level_rules(ink: Mask, ends: Mask, share: float) -> Mask:
    """`ends` marks the rules that run the other way, between which the side of a box may be short."""
    length = ink.shape[1]
    long = max(SHORTEST_RULE, share * length)
    shortest = max(20, round(min(0.97 * length, SHORTEST_RULE / 3 if ends.any() else long)))
    skews = {"min_theta": np.pi / 2 - MOST_SKEW, "max_theta": np.pi / 2 + MOST_SKEW}
    # A line's upper edge is enough to find it, and type has few long level edges.
    edges = cv2.morphologyEx(ink & ~np.pad(ink, ((2, 0), (0, 0)))[:-2], cv2.MORPH_OPEN, np.ones((1, 11), np.uint8))
    lines = cv2.HoughLines(edges, 2, 1.5 / length, round(0.8 * shortest), **skews)
    cleared, columns = ink.copy(), np.arange(length)
    for distance, angle in [] if lines is None else lines.reshape(-1, 2)[:MOST_LINES]:
        _erase_rule(cleared, (distance - columns * np.cos(angle)) / np.sin(angle) + 0.5, ends, shortest, long)
    return cleared


def _erase_rule(ink: Mask, path: NDArray[Any], ends: Mask, shortest: int, long: float) -> None:
    """Erases the ink along `path`, a row for each column, if it is long, even and dead straight."""
    height, length = ink.shape
    reach, columns = max(6, length // 80), np.arange(length)
    rows = np.rint(path).astype(int) + np.arange(-reach, reach + 1)[:, None]

    def inked(some: Indices) -> NDArray[np.bool_]:
        return (ink[some.clip(0, height - 1), columns] > 0) & (some >= 0) & (some < height)

    gaps = np.flatnonzero(np.concatenate([[True], ~inked(rows[reach - 1 : reach + 2]).any(axis=0), [True]]))
    longest = np.argmax(np.diff(gaps))
    start, stop = gaps[longest], gaps[longest + 1] - 1
    if stop - start < shortest:
        return
    # A line that runs from edge to edge or from rule to rule needs less proof, and may be bent, as in a photograph.
    through = all(
        min(end, length - 1 - end) < 0.015 * length or ends[np.clip(rows[reach, end], 0, height - 1), end]
        for end in (start, stop - 1)
    )
    if not through and stop - start < long:
        return
    # In each column, the unbroken run of ink that the path passes through.
    band = inked(rows)
    run = band.copy()
    run[:reach] = np.logical_and.accumulate(band[reach - 1 :: -1])[::-1]
    run[reach + 1 :] = np.logical_and.accumulate(band[reach + 1 :])
    depth = run.sum(axis=0)
    thickness = float(np.median(depth[start:stop]))
    bare = (depth > 0) & (depth <= 1.25 * thickness + 1) & (columns >= start) & (columns < stop)
    if bare.sum() < 0.4 * (stop - start):
        return
    middles = (rows * run).sum(axis=0)[bare] / depth[bare]
    wander = _wander(columns[bare], middles)
    bow = np.abs(np.polynomial.Polynomial.fit(columns[bare], wander, 4)(columns[bare])).mean()
    straight = bow < (max(0.5, (stop - start) / 700) if through else 0.15 + thickness / 40)
    even = np.percentile(np.abs(wander), 85) < bow + max(0.7, thickness / 4)
    if straight and even and stop - start > thickness * SLENDERNESS / (3 if through else 1):
        erased = run & bare
        ink[rows[erased], np.nonzero(erased)[1]] = 0


def _wander(x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """How far each point lies above or below the straight line through them all."""
    x, y = x - x.mean(), y - y.mean()
    return y - x * (x @ y) / max(x @ x, 1)


def without_words(ink: Mask, letter: float) -> Mask:
    """Removes rows too short or uneven for `without_type`, once that has found the height of a page's small letters."""
    parts, stats = marks_of(ink)
    left, top, width, height, area = stats.T
    small = np.flatnonzero(
        (height > 0.7 * letter) & (height < 2 * letter) & (width < 4 * letter) & (4 * area > width * height)
    )
    right, bottom = left[small] + width[small], top[small] + height[small]
    others = _neighbours(np.column_stack([left[small] + right, 12 * bottom]))
    own = np.broadcast_to(np.arange(len(small))[:, None], others.shape)
    # Letters stand on one base line, or hang below it from one top line.
    level = (
        np.minimum(np.abs(bottom[own] - bottom[others]), np.abs(top[small][own] - top[small][others])) <= 0.15 * letter
    )
    beside = level & (np.maximum(left[small][own] - right[others], left[small][others] - right[own]) < 3 * letter)
    row_of = linked(len(small), own[beside], others[beside])
    kept = np.ones(len(stats), bool)
    kept[small[np.bincount(row_of)[row_of] >= WORD_LETTERS]] = False
    return kept_parts(parts, kept)


def _neighbours(places: NDArray[Any]) -> Indices:
    """A row of the nearest for each place, itself included."""
    if len(places) <= FEW_MARKS:
        return np.argsort(((places[:, None] - places) ** 2).sum(axis=2), kind="stable")[:, :ROW_NEIGHBOURS]
    from scipy.spatial import KDTree

    return np.asarray(KDTree(places).query(places, ROW_NEIGHBOURS)[1])


def without_type(ink: Mask) -> tuple[Mask, float]:
    """Removes rows of printed letters or dots. Also gives the height of their small letters, or 0 if there are none."""
    parts, stats = marks_of(ink)
    if (count := len(stats)) <= ROW_LETTERS:
        return ink, 0.0
    left, top, width, height, area = stats[1:].T.astype(float)
    right, bottom = left + width, top + height
    # Distances up and down count more, so that a letter's neighbours are those of its own row.
    others = _neighbours(np.column_stack([left + right, 6 * (top + bottom)]))
    own = np.broadcast_to(np.arange(count - 1)[:, None], others.shape)
    apart, slack = np.abs(left[own] - left[others]), np.maximum(1, 0.06 * height[own])
    alike = (
        (np.abs(height[own] - height[others]) <= slack)
        & (np.abs(bottom[own] - bottom[others]) <= slack + 0.01 * apart)
        & (apart < 5 * np.maximum(height[own], width[own].clip(max=4 * height[own])))
        & ((width[own] < 2 * height[own]) | (np.abs(width[own] - width[others]) <= 1))
    )
    row_of = linked(count - 1, own[alike], others[alike])
    members = np.bincount(row_of)
    printed, typed = np.zeros((2, count - 1), bool)
    much_type = (members[row_of] >= ROW_LETTERS).sum() >= PARAGRAPH_LETTERS
    for row in np.flatnonzero(members >= ROW_LETTERS):
        letters = row_of == row
        size = np.median(height[letters])
        # With little type about, a neat hand must not be taken for it: the row has to be small and exact.
        stray = np.median(np.abs(_wander(left[letters], bottom[letters]))) + height[letters].std()
        exact = stray <= max(0.9, 0.035 * size)
        if not much_type and not (exact and size * TALLER_THAN_TYPE < height.max()):
            continue
        typed |= letters
        printed |= (
            (top >= top[letters].min() - 0.7 * size)
            & (bottom <= bottom[letters].max() + 0.6 * size)
            & (right >= left[letters].min() - 4 * size)
            & (left <= right[letters].max() + 4 * size)
            & (width < 6 * size)
        ) | letters
    if not typed.any():
        return ink, 0.0
    letter = np.quantile(height[typed], 0.5, weights=area[typed], method="inverted_cdf")
    return kept_parts(parts, np.append(False, ~printed)), float(letter)
