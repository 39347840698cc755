"""Real signatures with simulated faults: other pens and scans, turns, copies, and references by two hands.

python benchmarks/signature_faults.py TASK... [--writers N] [--only WORD]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps
from scipy.ndimage import binary_dilation, gaussian_filter, map_coordinates
from signature import examine, measured, read_task
from skimage.filters import threshold_otsu
from skimage.morphology import disk, skeletonize

from exemplar.errors import InputError
from exemplar.evidence.ratios.rounds import by_label
from exemplar.kinds.signature.example.simulate import letter, signed
from exemplar.kinds.signature.reading.writing import is_genuine
from exemplar.records import Finding, Measurement

Alteration = Callable[[Image.Image], Image.Image]  # of a grey image at 300 dpi
EACH = 4  # signatures of each class and writer


def scaled(image: Image.Image, across: float, down: float | None = None) -> Image.Image:
    return image.resize((round(image.width * across), round(image.height * (down or across))), Image.Resampling.LANCZOS)


def turned(image: Image.Image, degrees: float) -> Image.Image:
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=int(np.median(image)))


def ink_of(image: Image.Image) -> np.ndarray:
    return np.asarray(image) <= threshold_otsu(np.asarray(image))


def ruled(image: Image.Image) -> Image.Image:
    page = ImageOps.expand(image, 60, int(np.median(image)))
    for y in range(40, page.height, 95):
        ImageDraw.Draw(page).line((0, y, page.width, y + 5), 60, 3)
    return page


def on_a_letter(image: Image.Image) -> Image.Image:
    """At 200 dpi, with the typed name running through its lowest tenth."""
    ink, page = scaled(image, 2 / 3), letter(signed(0, 0), corner=(-900, 0)).convert("L")

    ink = ink.crop(Image.fromarray(ink_of(ink)).getbbox())
    draw, font, box = ImageDraw.Draw(page), ImageFont.load_default(30), (500, 1400, 500 + ink.width, 1400 + ink.height)
    draw.text((480, 1360), "Yours sincerely,", 20, font)
    draw.text((480, 1400 + 0.9 * ink.height), "Alexander Samuel Norman\nHead of Research", 20, font)
    page.paste(ImageChops.darker(page.crop(box), ink), box)
    return page


def faxed(image: Image.Image) -> Image.Image:
    """At 204 by 98 dpi in black and white, with its pixels made square again."""
    return scaled(Image.fromarray(~ink_of(scaled(image, 204 / 300, 98 / 300))).convert("L"), 1, 204 / 98)


def traced(image: Image.Image) -> Image.Image:
    """The hand strays by 0.13 mm each way, and the sheet lies askew."""
    pixels = np.asarray(image)
    stray = gaussian_filter(np.random.default_rng(0).normal(size=(2, *pixels.shape)), (0, 15, 15))
    places = np.indices(pixels.shape) + 1.5 * stray / stray.std()
    return turned(Image.fromarray(map_coordinates(pixels, places, order=1, cval=np.median(pixels))), 3)


def cut(image: Image.Image) -> Image.Image:
    inked = np.flatnonzero(ink_of(image).sum(axis=0) > 1)
    return image.crop((0, 0, int(0.1 * inked[0] + 0.9 * inked[-1]), image.height))


SCANS: dict[str, Alteration] = {
    "blue on grey": lambda image: ImageOps.colorize(image, (50, 80, 190), (190, 190, 190)),
    "darker pen": lambda image: image.point(lambda level: 255 * (level / 255) ** 2.5),
    "broader pen": lambda image: image.filter(ImageFilter.MinFilter(3)),
    "even pen": lambda image: Image.fromarray(~binary_dilation(skeletonize(ink_of(image)), disk(2))),
    "black and white": lambda image: Image.fromarray(~ink_of(image)),
    "ruled paper": ruled,
    "on a letter": on_a_letter,
    "fax": faxed,
    **{f"{dpi} dpi": lambda image, dpi=dpi: scaled(image, dpi / 300) for dpi in (600, 150, 100, 72)},
    **{f"turned {degrees}": lambda image, degrees=degrees: turned(image, degrees) for degrees in (10, 45, 90, 180)},
}
COPIES: dict[str, Alteration] = {
    "traced": traced,
    "last tenth cut off": cut,
    "at 90%": lambda image: scaled(image, 0.9),
}


def altered(originals: Sequence[Measurement], alter: Alteration) -> list[Measurement]:
    """Those that are not refused."""
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for each in originals:
            image, path = Image.open(each.file.path), Path(folder, f"altered-{len(found)}.bmp")
            alter(scaled(image.convert("L"), 300 / image.info["dpi"][0])).save(path)
            try:
                found.append(measured(path, dict(each.columns)))
            except InputError:
                continue
    return found


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(each.verdict for each in findings)
    return "match/inconclusive/no match " + "/".join(
        str(counts[each]) for each in ("match", "inconclusive", "no match")
    )


def run(references: list[Measurement], questioned: list[Measurement], only: str) -> None:
    own, asked = by_label(references), by_label(questioned)
    genuine, forged = (
        [each for some in asked.values() for each in [m for m in some if is_genuine(m) == wanted][:EACH]]
        for wanted in (True, False)
    )
    print(
        f"{'as scanned':26} genuine: {tally(examine(references, genuine))};",
        f"forged: {tally(examine(references, forged))}",
    )
    for name, alter in SCANS.items():
        if only in name:
            true, false = (tally(examine(references, altered(side, alter))) for side in (genuine, forged))
            print(f"{name:26} genuine: {true}; forged: {false}")
    models = [each for some in own.values() for each in some[:EACH]]
    for name, alter in COPIES.items():
        if only in f"copy {name}":
            found = examine(references, altered(models, alter))
            paired = examine(references, [*genuine, *altered(genuine, alter)])[len(genuine) :]
            print(
                f"{name:26} of a reference: {sum(bool(each.details['copy_of']) for each in found)} of {len(found)};",
                f"of a questioned one: {sum(bool(each.details['same_as']) for each in paired)} of {len(paired)}",
            )
    labels = list(own)
    for count in (1, 2, 3) if only in "two hands" else ():
        mixed, strangers = [], []
        for label, other in zip(labels, [*labels[1:], labels[0]], strict=True):
            mixed += own[label][count:] + [replace(each, columns={"label": label}) for each in own[other][:count]]
            strangers += [replace(each, columns={"label": label}) for each in genuine if each.label == other]
        print(f"{count} references of a stranger  the stranger's: {tally(examine(mixed, strangers))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--writers", type=int, default=10, help="of each task")
    parser.add_argument("--only", default="", help="a word in the names of the faults to try")
    options = parser.parse_args()
    parts = [read_task(task, options.writers) for task in options.tasks]
    run([each for part in parts for each in part[0]], [each for part in parts for each in part[1]], options.only)


if __name__ == "__main__":
    main()
