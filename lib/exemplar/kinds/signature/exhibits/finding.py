"""What shows why a signature was or was not found to be like the writer's, or a copy of another."""

from collections.abc import Sequence

import altair as alt
import cv2
import numpy as np
from PIL import Image, ImageDraw

from exemplar.evidence.engine import Answer
from exemplar.evidence.ratios.claims import Profile
from exemplar.evidence.training import Floats
from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.pictures import LONGEST, draw_box, side_by_side, to_image
from exemplar.kinds.signature.comparing import twins_of
from exemplar.kinds.signature.exhibits.scans import Scan, overlaid, sheet, tint
from exemplar.kinds.signature.methods.harris import CornerProfile, corners, grey_square
from exemplar.kinds.signature.methods.matching import Match
from exemplar.kinds.signature.methods.strokes import matched, variation
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.reading.writing import Writing
from exemplar.kinds.signature.wording import UNCONFIRMED, name_of
from exemplar.kinds.signature.writers import MOST_REFERENCES, Writer, writings
from exemplar.readers.images import preview_image
from exemplar.records import Exhibit, Measurement

LAID_OVER = 8  # references, the nearest first
PAIRS_SHOWN = 6  # of copies, in a comparison
MARGIN = 32
USUAL, UNUSUAL = 90, 99.5  # percentiles of the writer's own patch costs, between which the tint rises
GLOW = 14  # pixels


def finding_exhibits(answer: Answer) -> list[Exhibit]:
    (questioned, *twins), writer, profile = answer.readings, answer.model.enrolment, answer.model.profile
    writing, references = Writing.of(questioned), writings(writer.known)
    match = matched(references, writing)
    nearest = [writer.known[place] for place in match.order]
    if answer.finding.details["copy_of"]:
        copied = writer.enrolled[best_overlay(writing, writings(writer.enrolled)).index]
        nearest = [copied, *(each for each in nearest if each is not copied)]
    scan, *scans = map(Scan.of, (questioned, *nearest))
    exhibits = [
        sheet("Beside the references, the nearest first", [scan, *scans], 1),
        *(overlaid("Over the other questioned signature", scan, [Scan.of(each)]) for each in twins),
        overlaid("Over the nearest reference", scan, scans[:LAID_OVER]),
    ]
    if len(references) > 1:
        caption = (
            "The ink as it was measured. Orange marks strokes whose directions or pressure differ from the references "
            "more than nine tenths of the writer's own strokes do. A genuine signature usually has a few such places."
        )
        differences = _differences(writing, match, variation(references).typical_costs)
        exhibits.append(Exhibit("Regions that differ", differences, caption))
        if not profile.uncalibrated:
            exhibits.append(_variation_plot(writer, profile, questioned))
    if isinstance(profile, CornerProfile):
        shown = questioned, *nearest[:2]
        picture = side_by_side([*map(_cornered, writings(shown))], ["Questioned", *map(name_of, shown[1:])])
        caption = "The corners that this method compares. The other pictures are drawn from the strokes."
        exhibits.insert(1, Exhibit("Harris corners", picture, caption))
    if questioned.features["chosen"] or "region" in questioned.columns:
        waiting = UNCONFIRMED in answer.finding.checks and answer.finding.details["log10_lr"] is None
        exhibits.insert(0 if waiting else len(exhibits), _on_page(questioned))
    return exhibits


def comparison_exhibits(pages: Sequence[Measurement]) -> list[Exhibit]:
    signatures = [each for each in pages if each.features]
    pairs = sorted({tuple(sorted((row, twin.index))) for row, twin in enumerate(twins_of(signatures)) if twin})
    scans = [Scan.of(each) for each in signatures[:MOST_REFERENCES]]
    overlays = [
        overlaid(f"{one + 1} under {other + 1}", Scan.of(signatures[one]), [Scan.of(signatures[other])])
        for one, other in pairs[:PAIRS_SHOWN] or [(0, 1)][: len(signatures) - 1]
    ]
    return [sheet("The signatures", scans, len(scans)), *overlays]


def _differences(writing: Writing, match: Match, typical: Floats) -> Image.Image:
    ink = cv2.GaussianBlur(np.pad(writing.ink, MARGIN).astype(np.float32), (0, 0), 0.6)
    usual, unusual = np.percentile(typical, [USUAL, UNUSUAL])
    excess = ((match.costs - usual) / max(unusual - usual, 1e-6)).clip(0, 1)
    heat = np.zeros_like(ink)
    for place in np.argsort(excess):
        x, y = np.rint(match.patches.origins[place] + MARGIN).astype(int).tolist()
        cv2.circle(heat, (x, y), GLOW, float(excess[place]), cv2.FILLED)
    return to_image(tint(0.7 * cv2.GaussianBlur(heat, (0, 0), GLOW / 3), QUESTIONED) * (1 - ink[..., None]))


def _variation_plot(writer: Writer, profile: Profile, questioned: Measurement) -> Exhibit:
    score = profile.score(questioned)
    groups = {
        "Questioned": [(questioned, score)],
        "References": list(zip(writer.known, profile.own.tolist(), strict=True)),
        "Known forgeries": [(each, profile.score(each)) for each in writer.false],
    }
    rows = [
        {"group": name, "item": name_of(each), "score": value} for name, own in groups.items() for each, value in own
    ]
    colours = alt.Scale(domain=list(groups), range=[QUESTIONED, REFERENCE, NEUTRAL])
    chart = (
        alt.Chart(alt.InlineData(rows))
        .mark_circle(size=140, opacity=0.75)
        .encode(
            alt.X("score:Q", title="Score (higher is more like the writer)", scale=alt.Scale(zero=False, padding=20)),
            alt.Y("group:N", title=None, sort=list(groups)),
            alt.Color("group:N", scale=colours, legend=None),
            tooltip=["item:N", alt.Tooltip("score:Q", format=".3f")],
        )
        .properties(height=alt.Step(40))
    )
    caption = (
        f"Each reference of {writer.label} is scored against the others. The questioned signature scores higher than "
        f"{int((profile.own < score).sum())} of the {len(profile.own)}."
    )
    return Exhibit("Among the writer's own variation", chart, caption)


def _cornered(writing: Writing) -> Image.Image:
    image = to_image(grey_square(writing)).convert("RGB")
    for x, y in corners(writing).tolist():
        ImageDraw.Draw(image).circle((x, y), 5, outline=QUESTIONED, width=2)
    return image


def _on_page(measurement: Measurement) -> Exhibit:
    page = preview_image(measurement, LONGEST)
    zoom = np.divide(page.image.size, page.size)
    draw_box(page.image, (measurement.features["region"] * np.tile(zoom, 2)).tolist())
    return Exhibit(
        "On the page", page.image, "The region that was measured.", page.mm_per_px and page.mm_per_px / zoom[0]
    )
