"""The connected marks of a printed page, and what tells those of a signature from type, logos and notes."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.reading.ink import Mask, linked, marks_of

Table = NDArray[np.floating[Any]]  # a row for each mark or box

LEAST_AREA = 5  # pixels
GRID = 3  # pixels to which the spaces around a box are rounded
LETTER_HEIGHTS = 8, 24  # pixels; the least and the most that sizes are measured against
USUAL_LETTER = 12  # for a page on which no row of type was found
LIKELY = 0.25, 0.5, 0.8  # chances from which marks are grouped
GAPS = (1, 0), (3, 0.5), (7, 0.5)  # letter heights across and down that a group bridges
MOST_GROUPED = 400  # marks, the likeliest first
# Left, top, right and bottom of the spaces around a box: which of its edges each is taken from, and how many letter
# heights are added. They are the box itself, then the spaces above, below, to the left and to the right, near and far.
SPACES = (
    ((0, 1, 2, 3), (0, 0, 0, 0)),
    ((0, 1, 2, 3), (-2, -1, 2, 1)),
    ((0, 1, 2, 1), (-4, -4, 4, 0)),
    ((0, 3, 2, 3), (-4, 0, 4, 4)),
    ((0, 1, 0, 3), (-8, 0, 0, 0)),
    ((2, 1, 2, 3), (0, 0, 8, 0)),
    ((0, 1, 2, 1), (-30, -20, 30, -4)),
    ((0, 3, 2, 3), (-30, 4, 30, 20)),
    ((0, 1, 0, 3), (-40, 0, -8, 0)),
    ((2, 1, 2, 3), (8, 0, 40, 0)),
)


def shared_areas(boxes: Table, others: Table) -> Table:
    ends, starts = np.minimum(boxes[:, None, 2:], others[:, 2:]), np.maximum(boxes[:, None, :2], others[:, :2])
    return (ends - starts).clip(0).prod(axis=2)


class Marks:
    """`typeless` is the ink without its rows of type, whose small letters are `letter` pixels high."""

    def __init__(self, ink: Mask, typeless: Mask, letter: float) -> None:
        parts, stats = marks_of(ink)
        kept = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= LEAST_AREA) + 1
        self.letter = float(np.clip(letter or USUAL_LETTER, *LETTER_HEIGHTS))
        self.boxes = np.hstack([stats[kept, :2], stats[kept, :2] + stats[kept, 2:4]]).astype(float)
        self.areas = stats[kept, cv2.CC_STAT_AREA].astype(float)
        self._page = np.array(ink.shape[::-1])
        self._sums = [cv2.integral(each)[::GRID, ::GRID].copy() for each in (ink - typeless, typeless)]

        on_ink = ink > 0
        owners = parts[on_ink]

        def total(values: NDArray[Any]) -> NDArray[Any]:
            return np.bincount(owners, values, minlength=len(stats))[kept]

        smooth = cv2.GaussianBlur(ink * np.uint8(255), (0, 0), 1)
        edge = cv2.Sobel(smooth, cv2.CV_32F, 1, 0)[on_ink] + 1j * cv2.Sobel(smooth, cv2.CV_32F, 0, 1)[on_ink]
        strength, angle = np.abs(edge), np.angle(edge)
        outline = total(strength) + 1
        # Type is upright and square, and handwriting slopes.
        slopes = [total(strength * wave(times * angle)) / outline for wave in (np.cos, np.sin) for times in (2, 4)]
        pen = self.areas / total(smooth[on_ink] < 230).clip(1)
        body = total(smooth[on_ink]) / 255 / self.areas
        sizes = self.boxes[:, 2:] - self.boxes[:, :2]
        # A printed letter recurs, in the same size and weight.
        shapes = np.column_stack([sizes // 2, np.round(4 * np.log(self.areas))]) @ (1e6, 1e2, 1)
        _, shape, twins = np.unique(shapes, return_inverse=True, return_counts=True)
        self.typed = total(typeless[on_ink]) == 0
        self._forms = np.column_stack(
            [
                *slopes,
                body,
                body - np.median(body),
                np.log(pen),
                np.log(self.areas / sizes.prod(axis=1)),
                np.log(outline / 255 / sizes.sum(axis=1)),
                np.log(twins[shape]),
                self.typed,
            ]
        )
        self.features: Table = np.hstack([self._setting(self.boxes), self._forms])

    def groups(self, chances: Table) -> tuple[Table, Table]:
        """Boxes around marks that are likely to be of a signature and lie together, and the features of each box."""
        found, likeliest = [], np.argsort(-chances)[:MOST_GROUPED]
        for least in LIKELY:
            own = self.boxes[likeliest[chances[likeliest] > least]]
            apart = np.maximum(own[:, None, :2] - own[:, 2:], own[:, :2] - own[:, None, 2:]) / self.letter
            for gap in GAPS:
                group = linked(len(own), *np.nonzero((apart < gap).all(axis=2)))
                found += [[*own[group == n, :2].min(axis=0), *own[group == n, 2:].max(axis=0)] for n in set(group)]
        boxes = np.unique(np.reshape(found, (-1, 4)), axis=0)
        boxes = boxes[(boxes[:, 2:] - boxes[:, :2] > self.letter * np.array([3, 1])).all(axis=1)]

        def within(across: float, down: float) -> Table:
            grown = boxes + self.letter * np.array([-across, -down, across, down])
            return shared_areas(grown, self.boxes) / (self.boxes[:, 2:] - self.boxes[:, :2]).prod(axis=1)

        inside, weights = within(0, 0), chances * self.areas
        mass = inside @ weights
        wholes = inside @ self.areas, within(8, 1) @ weights, within(1, 4) @ weights, weights.sum()
        means = (inside * weights) @ np.column_stack([chances, self._forms]) / mass[:, None]
        shares = (mass / whole for whole in wholes)
        return boxes, np.column_stack([self._setting(boxes), np.log(mass / self.letter**2), *shares, means])

    def _setting(self, boxes: Table) -> Table:
        """Each box's size, its place on the page, and how much type and other ink lies in each of the `SPACES`."""
        sizes, middle = boxes[:, 2:] - boxes[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2 / self._page
        columns = [*np.log(sizes / self.letter).T, np.abs(middle[:, 0] - 0.5), np.minimum(middle[:, 1], 0.3)]
        for edges, added in SPACES:
            space = np.clip(boxes[:, edges] + self.letter * np.array(added), 0, np.tile(self._page, 2))
            left, top, right, bottom = (space // GRID).astype(int).T
            for sums in self._sums:
                inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
                columns.append(np.sqrt(inside / ((right - left) * (bottom - top)).clip(1)) / GRID)
        return np.column_stack(columns)
