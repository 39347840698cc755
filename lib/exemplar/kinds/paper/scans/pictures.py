"""Pictures of how a scan was measured: its mask, its spectrum, the fabric's imprint, and one mark alone."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFont

from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.paper.marks import Floats, list_marks, name_mark, to_steps
from exemplar.kinds.paper.scans.detection.sifting import Sifted
from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum
from exemplar.kinds.paper.scans.measure import Survey, survey_features, survey_scan
from exemplar.kinds.paper.scans.weave import Weave, find_weave
from exemplar.kinds.pictures import side_by_side, to_image
from exemplar.records import Exhibit, Measurement

SIDE = 900
PANEL = 680
CLOSE_UP_MM = 40
CLOSE_UP_STEPS = 40
NET = "#9CC9E6"
RINGS_MM = (4, 2, 1, 0.7, 0.5, 0.3, 0.2, 0.1)


def scan_exhibits(measurement: Measurement, mark: int = 1) -> list[Exhibit]:
    """`mark` counts from 1, strongest first. Past the last one, the last is shown."""
    survey = survey_scan(measurement)
    picture = _draw_mask(survey)
    scale = survey.pitch * survey.pixels.shape[1] / picture.width
    mask = Exhibit("The scan and its mask", picture, _describe_mask(survey), scale)
    if survey.spectrum is None:
        return [mask]
    marks, weave = survey.found.marks, find_weave(survey_features(survey))
    highest = max((float(np.hypot(*each.wave)) for each in marks), default=survey.band[1])
    sentences = [
        "A regular pattern shows as a pair of dark spots on opposite sides of the centre; finer steps lie further out.",
        "Each mark is circled and numbered once." if marks else "No spot here is a mark.",
        "The blue net is the fabric's lattice: its marks lie where the lines cross." if weave else "",
        "Uncircled spots come from print, JPEG blocks or the scanner, or are too faint to be sure of.",
        f"Steps from {1 / survey.band[1]:.2f} to {1 / survey.band[0]:.2f} mm were searched.",
    ]
    exhibits = [mask, Exhibit("The scan's spectrum", draw_spectrum(survey, highest), " ".join(filter(None, sentences)))]
    if weave:
        exhibits.append(_fabric(survey.spectrum, survey.found, weave))
    if marks:
        number = min(max(mark, 1), len(marks))
        exhibits += [_isolated(survey.spectrum, marks[number - 1], number), _marks_table(survey)]
    return exhibits


def draw_spectrum(
    survey: Survey, highest: float, colours: Sequence[str] = (), *, squares: Sequence[bool] = ()
) -> Image.Image:
    """Power over the noise floor, out to a little beyond the frequency `highest`, with each mark numbered."""
    assert survey.spectrum is not None
    edge = min(max(1.35 * highest, 1.1), survey.band[1])
    image = to_image(1 - _shade(survey.spectrum, edge)).convert("RGB")
    if lattice := survey.found.lattice:
        net = Image.new("RGB", image.size, "white")
        count = int(2 * edge / np.hypot(*lattice.basis[0])) + 1
        _draw_net(net, lattice.basis * [1, -1] * SIDE / 2 / edge, count, NET, width=1)
        image = ImageChops.multiply(image, net)
    draw, font, middle = ImageDraw.Draw(image), ImageFont.load_default(24), SIDE / 2
    write = partial(draw.text, font=font, stroke_width=3, stroke_fill="white")
    for step in RINGS_MM:
        if 0.2 * middle < (radius := middle / edge / step) < 0.95 * middle:
            draw.circle((middle, middle), radius, outline=NEUTRAL)
            write((middle - 0.34 * radius, middle + 0.94 * radius), f"{step:g} mm", "#555555", anchor="mm")
    write((SIDE - 6, middle + 40), "0°", "#555555", anchor="rm")
    write((middle, 6), "90°", "#555555", anchor="mt")
    for index, mark in enumerate(survey.found.marks):
        x, y = middle + middle / edge * (mark.wave if mark.wave[1] >= 0 else -mark.wave) * [1, -1]
        colour = colours[index] if index < len(colours) else QUESTIONED
        outline = draw.rectangle if index < len(squares) and squares[index] else draw.ellipse
        outline((x - 14, y - 14, x + 14, y + 14), outline=colour, width=3)
        write((x + 18, y), str(index + 1), colour, anchor="lm")
    return image


def _shade(spectrum: Spectrum, edge: float) -> NDArray[np.float32]:
    """From 0 for noise to 1 for a clear peak, on a square of SIDE pixels with y up."""
    across, down = (edge / spectrum.paper.bin).astype(int)
    x, y = np.meshgrid(np.arange(-across, across + 1), np.arange(down, -down - 1, -1))
    ratios = np.abs(spectrum.paper.at(x, y)) ** 2 / spectrum.floor_at(np.stack([x, y], axis=-1) * spectrum.paper.bin)
    shade = np.log10(np.maximum(ratios, 1.5) / 1.5) / 1.6
    shade[np.hypot(x * spectrum.paper.bin[0], y * spectrum.paper.bin[1]) < 0.05] = 0  # the light, not a pattern
    shade = cv2.resize(shade.astype(np.float32), (2 * SIDE, 2 * SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
    # A peak one bin wide would vanish in print.
    spots = cv2.dilate(shade * (shade > 0.6), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    return np.asarray(cv2.resize(np.maximum(shade, spots), (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.float32)


def _draw_mask(survey: Survey) -> Image.Image:
    inside, clear = np.zeros_like(survey.pixels), np.zeros_like(survey.pixels)
    if survey.spectrum is not None:
        sheet = survey.spectrum.sheet
        (left, top), (height, width) = sheet.corner, sheet.pixels.shape
        crop = np.s_[top : top + height, left : left + width]
        cells = (sheet.taper > 0).astype(np.uint8)
        inside[crop] = cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)
        clear[crop] = sheet.clear
    image = to_image(survey.pixels).convert("RGB")
    for left_out, colour in ((inside > clear, QUESTIONED), (inside == 0, REFERENCE)):
        image.paste(ImageColor.getrgb(colour), mask=to_image(left_out * np.uint8(120)))
    return image


def _describe_mask(survey: Survey) -> str:
    if survey.spectrum is None:
        return "No bare paper was found. Scan in grey or colour, dim enough that the paper is not plain white."
    sheet = survey.spectrum.sheet
    area = cv2.countNonZero(sheet.clear) * sheet.pitch**2 / 100
    lit = (
        "The paper is even, so it was scanned in reflected light, which shows the surface of one face."
        if sheet.reflected
        else "The paper is cloudy, so it was scanned in transmitted light, which passes through the sheet."
    )
    measured = f"The {area:.0f} square centimetres of bare paper were measured."
    return f"{measured} Ink (orange) and margins (blue) were not. {lit}"


def _pattern(spectrum: Spectrum, marks: Sequence[Mark], side_mm: float) -> Image.Image:
    """The middle of the sheet, with only these marks' parts of its spectrum."""
    x, y = (middle / 2 + side_mm * ((np.arange(PANEL) + 0.5) / PANEL - 0.5) for middle in spectrum.sheet.size_mm)
    pattern = np.zeros((PANEL, PANEL))
    for mark in marks:
        reach = int(mark.reach / spectrum.paper.bin.min()) + 1
        gaps = spectrum.gaps(mark.wave, reach)
        across, down = (each * size for each, size in zip(gaps, spectrum.paper.bin, strict=True))
        kept = spectrum.paper.around(mark.wave, reach) * np.exp(-8 * (across**2 + down**2) / mark.reach**2)
        rows, columns = np.outer(y, mark.wave[1] + down), np.outer(mark.wave[0] + across, x)
        pattern += (np.exp(-2j * np.pi * rows) @ kept @ np.exp(2j * np.pi * columns)).real
    return to_image(0.5 + 0.48 * pattern / np.abs(pattern).max())


def _fabric(spectrum: Spectrum, found: Sifted, weave: Weave) -> Exhibit:
    marks = [mark for mark in found.marks if found.lattice and found.lattice.holds(mark.wave, mark.sigma)]
    side = min(round(12 * weave.spacings_mm[0]), *spectrum.sheet.size_mm)
    image = _pattern(spectrum, marks, side).convert("RGB")
    # Steps on the sheet that lead from one line of each set to the next.
    steps = np.linalg.inv(weave.waves).T * [1, -1] * PANEL / side
    _draw_net(image, steps, 2, QUESTIONED, width=3)
    return Exhibit(
        "The fabric's imprint",
        image,
        f"One lattice explains {len(marks)} of the {len(found.marks)} marks. Its two main sets of lines (orange) have "
        f"{weave}; a turn of the sheet changes none of these. The picture is {side:.0f} mm of the sheet with only "
        "those marks kept, and with far more contrast than they have.",
        side / PANEL,
    )


def _draw_net(image: Image.Image, steps: Floats, count: int, colour: str, *, width: int) -> None:
    """Lines through the points that up to `count` of each of two steps (2, 2) reach from the centre, in pixels."""
    draw, centre = ImageDraw.Draw(image), np.divide(image.size, 2)
    for along, across in (steps, steps[::-1]):
        for middle in centre + np.outer(range(-count, count + 1), across):
            draw.line([*(middle - count * along), *(middle + count * along)], colour, width)


def _isolated(spectrum: Spectrum, mark: Mark, number: int) -> Exhibit:
    sheet = spectrum.sheet
    side = min(CLOSE_UP_STEPS / float(np.hypot(*mark.wave)), CLOSE_UP_MM, *sheet.size_mm)
    pixels = int(side / sheet.pitch)
    top, left = ((length - pixels) // 2 for length in sheet.pixels.shape)
    close_up = to_image(sheet.pixels[top : top + pixels, left : left + pixels]).resize((PANEL, PANEL))
    views = [close_up, _pattern(spectrum, [mark], side)]
    name = name_mark(*map(float, to_steps(mark.wave)))
    return Exhibit(
        f"Mark {number} alone: {name}",
        side_by_side(views, [f"The middle {side:.0f} mm of the sheet", f"Mark {number} in the same place"]),
        f"Only this mark's part of the spectrum is kept, and its contrast of {100 * mark.contrast:.2g}% is stretched "
        "to be seen. Such a filter draws stripes from any image: the evidence is the peak, whose power is "
        f"{mark.ratio:.0f} times the noise around it.",
    )


def _marks_table(survey: Survey) -> Exhibit:
    features = survey_features(survey)
    rows = [
        {
            "Mark": number,
            "Step (mm)": f"{mark['step_mm']:.4f} ± {max(mark['step_sigma_mm'], 1e-4):.4f}",
            "Angle (degrees)": f"{mark['angle_deg']:.2f} ± {max(mark['angle_sigma_deg'], 0.01):.2f}",
            "Strength (%)": float(f"{mark['strength']:.3g}"),
            "Times the noise": round(features["ratio"][number - 1]),
            "On the lattice": "yes" if features["on_lattice"][number - 1] else "no",
        }
        for number, mark in enumerate(list_marks(features), 1)
    ]
    caption = "Each uncertainty is one standard deviation, and leaves out any error in the scanner's own scale."
    return Exhibit("Marks measured in the scan", pl.DataFrame(rows), caption)
