"""Pictures that show why a signature was or was not found to be like the writer's."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from exemplar.kinds.base import Examination
from exemplar.kinds.charts import QUESTIONED, REFERENCE
from exemplar.kinds.pictures import draw_box, side_by_side, to_image
from exemplar.kinds.signature.directions import stroke_profile
from exemplar.kinds.signature.harris import HarrisKnn, corners, grey_square
from exemplar.kinds.signature.matching import Match
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.plots import variation_plot
from exemplar.kinds.signature.verifier import Verifier
from exemplar.kinds.signature.writers import MOST_REFERENCES, evenly, writer_of
from exemplar.kinds.signature.writing import Writing
from exemplar.readers.images import preview_image
from exemplar.records import Exhibit, Measurement

SHOWN = 2  # nearest references
MARGIN = 32
USUAL, UNUSUAL = 90, 99.5  # percentiles of the writer's own patch costs, between which the tint rises
GLOW = 14  # pixels
PAGE_SIDE = 800


def finding_exhibits(method: Verifier, examination: Examination, index: int) -> list[Exhibit]:
    questioned, finding = examination.questioned[index], examination.findings[index]
    writer = writer_of(questioned.label, examination.references.select(labels=[questioned.label]))
    writing, strokes = Writing.of(questioned), stroke_profile(writer.writings)
    match = strokes.match(writing)
    nearest = [writer.genuine[place] for place in match.order[:SHOWN]]
    if finding.details["copy_of"]:
        copied = writer.enrolled[best_overlay(writing, [Writing.of(each) for each in writer.enrolled]).index]
        nearest = [copied, *(each for each in nearest if each.id != copied.id)][:SHOWN]
    names = [f"Reference\n{each.item}" for each in nearest]
    exhibits = [
        Exhibit(
            "Beside the nearest references",
            side_by_side([_plain(Writing.of(each)) for each in (questioned, *nearest)], ["Questioned", *names]),
            "The ink as it was measured, without paper, ruled lines and specks. Sizes are not to scale.",
        ),
        Exhibit(
            "Over the nearest references",
            side_by_side([_overlaid(writing, Writing.of(each)) for each in nearest], names),
            "The questioned signature in orange, shifted, turned and stretched to fit each reference in blue. Ink "
            "that they share is dark. Two genuine signatures never coincide throughout.",
        ),
    ]
    if len(writer.genuine) > 1:
        caption = (
            "Orange marks strokes whose directions differ from the references more than nine tenths of the writer's "
            "own strokes do. A genuine signature usually has a few such places."
        )
        exhibits.append(Exhibit("Regions that differ", _differences(writing, match, strokes.typical_costs), caption))
        profile = method.profile(writer.writings, examination.settings)
        forged = {each.item: profile.score(Writing.of(each)) for each in evenly(writer.forged, MOST_REFERENCES)}
        exhibits.append(variation_plot(writer, profile.own, forged, questioned.item, profile.score(writing)))
    if isinstance(method, HarrisKnn):
        picture = side_by_side([_cornered(Writing.of(each)) for each in (questioned, *nearest)], ["Questioned", *names])
        caption = "The corners that this method compares. The other pictures are drawn from stroke directions."
        exhibits.insert(0, Exhibit("Harris corners", picture, caption))
    if questioned.features["chosen"] or "region" in questioned.columns:
        exhibits.append(Exhibit("On the page", _on_page(questioned), "The region that was measured."))
    return exhibits


def _framed(writing: Writing) -> NDArray[np.float32]:
    return cv2.GaussianBlur(np.pad(writing.ink, MARGIN).astype(np.float32), (0, 0), 0.6).astype(np.float32)


def _tint(amount: NDArray[Any], colour: str) -> NDArray[Any]:
    """White paper under this much of a coloured ink. Multiplying two lays one over the other."""
    return 1 - amount[..., None] * (1 - np.array(ImageColor.getrgb(colour)) / 255)


def _plain(writing: Writing) -> Image.Image:
    return to_image(1 - _framed(writing))


def _overlaid(questioned: Writing, reference: Writing) -> Image.Image:
    below, matrix = _framed(reference), best_overlay(questioned, [reference]).matrix.copy()
    matrix[:, 2] += MARGIN - matrix[:, :2].sum(axis=1) * MARGIN
    above = cv2.warpAffine(_framed(questioned), matrix, below.shape[::-1])
    return to_image(_tint(below, REFERENCE) * _tint(above, QUESTIONED))


def _differences(writing: Writing, match: Match, typical: NDArray[Any]) -> Image.Image:
    ink, (usual, unusual) = _framed(writing), np.percentile(typical, [USUAL, UNUSUAL])
    excess = ((match.costs - usual) / max(unusual - usual, 1e-6)).clip(0, 1)
    heat = np.zeros_like(ink)
    for place in np.argsort(excess):
        x, y = np.rint(match.patches.origins[place] + MARGIN).astype(int).tolist()
        cv2.circle(heat, (x, y), GLOW, float(excess[place]), cv2.FILLED)
    return to_image(_tint(0.7 * cv2.GaussianBlur(heat, (0, 0), GLOW / 3), QUESTIONED) * (1 - ink[..., None]))


def _cornered(writing: Writing) -> Image.Image:
    image = to_image(grey_square(writing)).convert("RGB")
    for x, y in corners(writing).tolist():
        ImageDraw.Draw(image).circle((x, y), 5, outline=QUESTIONED, width=2)
    return image


def _on_page(measurement: Measurement) -> Image.Image:
    page = preview_image(measurement, PAGE_SIDE)
    box = measurement.features["region"] * page.image.width / page.size[0]
    draw_box(page.image, box.tolist())
    return page.image
