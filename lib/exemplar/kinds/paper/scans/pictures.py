"""Pictures of how a scan was measured: its mask, its spectrum, and one mark alone."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from exemplar.kinds.charts import NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.paper.marks import list_marks, name_mark, to_steps
from exemplar.kinds.paper.scans.detection.sheet import Bytes
from exemplar.kinds.paper.scans.detection.spectrum import Mark, Spectrum
from exemplar.kinds.paper.scans.measure import Survey, survey_features, survey_scan
from exemplar.kinds.pictures import side_by_side, to_image
from exemplar.records import Exhibit, Measurement

SIDE = 900
CLOSE_UP_MM = 40
RINGS_MM = (4, 2, 1, 0.7, 0.5, 0.3, 0.2, 0.1)


def scan_exhibits(measurement: Measurement, mark: int = 1) -> list[Exhibit]:
    """`mark` counts from 1, strongest first. Past the last one, the last is shown."""
    survey = survey_scan(measurement)
    exhibits = [Exhibit("The scan and its mask", _draw_mask(survey), _describe_mask(survey))]
    if survey.spectrum is None:
        return exhibits
    highest = max((float(np.hypot(*each.wave)) for each in survey.found.marks), default=survey.band[1])
    caption = (
        "A regular pattern shows as a pair of dark spots on opposite sides of the centre; finer steps lie further out. "
        + ("Each mark is circled and numbered once. " if survey.found.marks else "No spot here is a mark. ")
        + "Uncircled spots come from print, JPEG blocks or the scanner, or are echoes of a mark seen between lines. "
        f"Steps from {1 / survey.band[1]:.2f} to {1 / survey.band[0]:.2f} mm were searched."
    )
    exhibits.append(Exhibit("The scan's spectrum", draw_spectrum(survey, highest), caption))
    if survey.found.marks:
        number = min(max(mark, 1), len(survey.found.marks))
        exhibits += [_isolated(survey.spectrum, survey.found.marks[number - 1], number), _marks_table(survey)]
    return exhibits


def draw_spectrum(
    survey: Survey, highest: float, colours: Sequence[str] = (), *, squares: Sequence[bool] = ()
) -> Image.Image:
    """Power over the noise floor, out to a little beyond the frequency `highest`, with each mark numbered."""
    assert survey.spectrum is not None
    edge = min(max(1.35 * highest, 1.1), survey.band[1])
    image = to_image(1 - _shade(survey.spectrum, edge)).convert("RGB")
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
        label = f"{index + 1}: {1 / np.hypot(*mark.wave):.2f} mm" if index < 8 else str(index + 1)
        leftward = x + 20 + font.getlength(label) > SIDE
        write((x - 20 if leftward else x + 20, y), label, colour, anchor="rm" if leftward else "lm")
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
        return "No bare paper was found. Scan the sheet in transmitted light, dim enough that it is not plain white."
    sheet = survey.spectrum.sheet
    area = cv2.countNonZero(sheet.clear) * sheet.pitch**2 / 100
    return f"The {area:.0f} square centimetres of bare paper were measured. Ink (orange) and margins (blue) were not."


def _isolated(spectrum: Spectrum, mark: Mark, number: int) -> Exhibit:
    sheet = spectrum.sheet
    side = min(CLOSE_UP_MM, *sheet.size_mm)
    columns, rows = (
        (length - int(side / sheet.pitch)) // 2 + np.arange(int(side / sheet.pitch))
        for length in sheet.pixels.shape[::-1]
    )
    reach = int(mark.reach / spectrum.paper.bin.min()) + 1
    across, down = (gaps * size for gaps, size in zip(spectrum.gaps(mark.wave, reach), spectrum.paper.bin, strict=True))
    kept = spectrum.paper.around(mark.wave, reach) * np.exp(-8 * (across**2 + down**2) / mark.reach**2)
    pattern = (
        np.exp(-2j * np.pi * np.outer(rows * sheet.pitch, mark.wave[1] + down))
        @ kept
        @ np.exp(2j * np.pi * np.outer(mark.wave[0] + across, columns * sheet.pitch))
    ).real
    close_up: Bytes = sheet.pixels[np.ix_(rows, columns)]
    views = [to_image(each).resize((680, 680)) for each in (close_up, 0.5 + 0.45 * pattern / np.abs(pattern).max())]
    name = name_mark(*map(float, to_steps(mark.wave)))
    return Exhibit(
        f"Mark {number} alone: {name}",
        side_by_side(views, [f"The middle {side:.0f} mm of the sheet", f"Mark {number} in the same place"]),
        f"Only this mark's part of the spectrum is kept, and its contrast of {100 * mark.contrast:.2f}% is stretched "
        "to be seen. Such a filter draws stripes from any image: the evidence is the peak, whose power is "
        f"{mark.ratio:.0f} times the noise around it.",
    )


def _marks_table(survey: Survey) -> Exhibit:
    rows = [
        {
            "Mark": number,
            "Step (mm)": f"{mark['step_mm']:.4f} ± {max(mark['step_sigma_mm'], 1e-4):.4f}",
            "Angle (degrees)": f"{mark['angle_deg']:.2f} ± {max(mark['angle_sigma_deg'], 0.01):.2f}",
            "Strength (%)": round(mark["strength"], 2),
            "Times the noise": round(survey.found.marks[number - 1].ratio),
        }
        for number, mark in enumerate(list_marks(survey_features(survey)), 1)
    ]
    caption = "Each uncertainty is one standard deviation, and leaves out any error in the scanner's own scale."
    return Exhibit("Marks measured in the scan", pl.DataFrame(rows), caption)
