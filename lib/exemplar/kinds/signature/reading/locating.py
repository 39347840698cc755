"""Where the signature is: on a printed page, by two small networks; on a bare slip, by the size of its marks."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from exemplar.kinds.signature.reading.ink import (
    MOST_COVER,
    Mask,
    darkness_of,
    find_ink,
    kept_parts,
    marks_of,
    resized,
    square,
)
from exemplar.kinds.signature.reading.marks import Marks, Table, shared_areas
from exemplar.kinds.signature.reading.printed import TALLER_THAN_TYPE, without_rules, without_type, without_words
from exemplar.readers.images import Box

PAGE_SIDE = 1600  # pixels at which a page is searched: about 140 dpi for A4
SMALLEST_TYPE = 6  # pixels; a row of anything smaller is a dotted line
PAGE_MARKS, PAGE_LETTERS = 100, 60  # a page has more marks than this, or is longer than so many letters are high
SLIP_MARGIN, PAGE_MARGIN = 0.04, 0.02  # of a box's longer side
# Chances that a box holds one whole signature, set by `benchmarks/signature_letters.py` on the letters that trained it.
UNSIGNED, RIVAL, SURE = 0.1, 0.4, 0.8


@dataclass(frozen=True)
class Suggestion:
    box: Box
    chosen: bool = False  # from among other writing or print
    doubtful: bool = False
    chance: float = 1.0
    crowded: bool = False  # by type, some of which may be measured with the signature


class Layout:
    """A page's ink without its ruled lines, and which of that is type."""

    def __init__(self, levels: NDArray[Any]) -> None:
        self.zoom, self._size = min(1.0, PAGE_SIDE / max(levels.shape)), levels.shape[::-1]
        self._ink = without_rules(find_ink(darkness_of(resized(levels, self.zoom))), share=0.1)
        self._typeless, self._letter = without_type(self._ink)
        self._full = (marks_of(self._ink)[1][:, cv2.CC_STAT_HEIGHT] > SMALLEST_TYPE).sum() > PAGE_MARKS
        self.is_page = self._full or SMALLEST_TYPE < self._letter < max(self._ink.shape) / PAGE_LETTERS

    @cached_property
    def _type(self) -> Mask:
        return self._ink - without_words(self._typeless, self._letter)

    def marks(self) -> Marks:
        return Marks(self._ink, self._typeless, self._letter)

    def suggestion(self) -> Suggestion | None:
        found = _on_page(self.marks()) if self.is_page else None
        if found is None and not self._full:
            found = _on_slip(self._typeless, self._letter, doubtful=self.is_page)
        if found is None:
            return None
        box, chosen, doubtful, chance = found
        margin = (PAGE_MARGIN if self.is_page else SLIP_MARGIN) * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
        left, top, right, bottom = np.rint((box + margin) / self.zoom).clip(0, self._size * 2).astype(int).tolist()
        near = (box + self._letter * np.array([-1, -1, 1, 1])).clip(0).astype(int)
        crowded = self.is_page and self._type[near[1] : near[3], near[0] : near[2]].any()
        return Suggestion((left, top, right, bottom), chosen, doubtful, chance, bool(crowded))

    def without_its_type(self, ink: Mask, box: Box) -> Mask:
        """The ink of a box, at any size, without the letters that only the whole page shows to be type."""
        if not self.is_page:
            return ink
        step = self.zoom * (box[2] - box[0]) / ink.shape[1]
        to_page = np.array([[step, 0, self.zoom * box[0]], [0, step, self.zoom * box[1]]])
        typed = cv2.dilate(self._type, square(1))
        typed = cv2.warpAffine(typed, to_page, ink.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        parts, stats = marks_of(ink)
        return kept_parts(parts, np.bincount(parts[typed > 0], minlength=len(stats)) < 0.7 * stats[:, cv2.CC_STAT_AREA])


@cache
def _networks() -> dict[str, list[list[Table]]]:
    stored = json.loads(files(__package__).joinpath("locator.json").read_bytes())
    return {name: [[np.array(part) for part in layer] for layer in layers] for name, layers in stored.items()}


def _chances(name: str, features: Table) -> Table:
    (weights, biases), (last, bias) = _networks()[name]
    return 0.5 + 0.5 * np.tanh(((features @ weights + biases).clip(0) @ last + bias)[:, 0] / 2)


def _on_page(marks: Marks) -> tuple[Table, bool, bool, float] | None:
    """One network rates each mark, and another the boxes around groups of likely ones."""
    boxes, features = marks.groups(_chances("marks", marks.features))
    chances = _chances("boxes", features)
    if chances.max(initial=0) < UNSIGNED:
        return None
    best = int(chances.argmax())
    elsewhere = shared_areas(boxes, boxes[[best]])[:, 0] < 0.5 * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    doubtful = chances[best] < SURE or (chances[elsewhere] > RIVAL).any()
    return boxes[best], True, bool(doubtful), float(chances[best])


def _on_slip(ink: Mask, letter: float, *, doubtful: bool) -> tuple[Table, bool, bool, float] | None:
    """The largest piece of handwriting. It is doubtful too if there is another."""
    stats = marks_of(ink)[1][1:].astype(float)
    corners, sizes, area = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]), stats[:, 2:4], stats[:, 4]
    # Handwriting is taller than type, and more open than a logo, a blot or what is left of a line.
    written = (sizes[:, 1] > TALLER_THAN_TYPE * letter) & (area < MOST_COVER * sizes.prod(axis=1))
    if not written.any():
        return None
    first = np.argmax(np.where(written, np.sqrt(area) * sizes.min(axis=1), 0))
    large = (area > 0.04 * area[first]) & (sizes.max(axis=1) > TALLER_THAN_TYPE * letter)
    inside, box = np.arange(len(area)) == first, corners[first]
    while True:
        # Names stand well apart, and a surname may stand below; small marks belong only where they are close.
        reach = np.where(large[:, None], (1.8 if letter else 4.0, 0.5 if letter else 1.5), 0.2) * sizes[first, 1]
        near = (np.maximum(corners[:, :2] - box[2:], box[:2] - corners[:, 2:]) < reach).all(axis=1)
        grown = (near & large & ~inside).any()
        inside |= near & large if grown else near
        box = np.concatenate([corners[inside, :2].min(axis=0), corners[inside, 2:].max(axis=0)])
        if not grown:
            break
    others = doubtful or bool((written & large & ~inside).any())
    return box, others or letter > SMALLEST_TYPE, others, UNSIGNED if others else SURE
