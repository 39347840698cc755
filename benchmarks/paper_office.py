"""Marks and comparisons on real office paper from a flatbed, as scanned and as other scanners might have saved it.

    python benchmarks/paper_office.py SHEETS.csv GIT_DIR [--scraps TABLE] [--only FORM...]

SHEETS.csv lists 600 dpi pieces by `path` in the clone GIT_DIR, with their `pattern`. TABLE lists, by `file`, scraps of
one paper from another scanner, with their dpi in the files.
"""

import argparse
import csv
import io
import subprocess
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from exemplar.errors import InputError
from exemplar.kinds.paper.scans.compare import compare
from exemplar.kinds.paper.scans.measure import measure, survey_features, survey_pixels
from exemplar.kinds.paper.scans.simulate import simulate_type
from exemplar.records import File, Measurement

DPI = 600
DOCUMENTS = 300


def cut(image):
    """The middle 60 by 25 mm, signature and all."""
    width, height = min(image.width, 1417), min(image.height, 591)
    left, top = (image.width - width) // 2, (image.height - height) // 2
    return image.crop((left, top, left + width, top + height))


def jpeg(image, quality):
    image.reduce(2).save(stream := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(stream), DPI // 2


def resampled(image, dpi):
    return image.resize([round(side * dpi / DPI) for side in image.size], Image.Resampling.LANCZOS), dpi


def printed(image):
    ink = simulate_type(image.size, seed=0, dpi=DPI)
    return Image.fromarray((np.asarray(image.convert("L")) * (1 - 0.85 * ink)).round().astype(np.uint8))


FORMS = {
    "600 dpi": lambda image: (image, DPI),
    "300 dpi JPEG": partial(jpeg, quality=88),
    "600 dpi scrap": lambda image: (cut(image), DPI),
    "300 dpi JPEG scrap": lambda image: jpeg(cut(image), 88),
    "300 dpi JPEG of quality 95, scrap": lambda image: jpeg(cut(image), 95),
    "300 dpi JPEG of quality 75": partial(jpeg, quality=75),
    "200 dpi": partial(resampled, dpi=200),
    "400 dpi": partial(resampled, dpi=400),
    "1200 dpi scrap": lambda image: resampled(cut(image), 1200),
    "turned 17 degrees": lambda image: (
        image.reduce(2).rotate(17, Image.Resampling.BICUBIC, True, fillcolor="white"),
        300,
    ),
    "simulated type over it": lambda image: (printed(image), DPI),
    "simulated type over it, 300 dpi JPEG": lambda image: jpeg(printed(image), 88),
}


def as_page(image, dpi, quarter_turns):
    levels = np.ascontiguousarray(np.rot90(np.asarray(image.convert("L")), quarter_turns))
    return Measurement("piece", features=survey_features(survey_pixels(levels, dpi)))


def groups(pages):
    return [row["group"] for row in compare(pages).details["pages"]]


def documents(pages, patterns):
    """Of four pieces: how often one of another pattern is in a group of its own, and how often one pattern is split."""
    random, alone, split = np.random.default_rng(0), [], []
    common = [each for each in sorted(set(patterns)) if np.sum(patterns == each) >= 4]
    for pattern in random.choice(common, DOCUMENTS):
        usual = [pages[row] for row in random.choice(np.flatnonzero(patterns == pattern), 4, replace=False)]
        split.append(len(set(groups(usual)) - {None}) > 1)
        if (patterns != pattern).any():
            *rest, odd = groups([*usual[:3], pages[random.choice(np.flatnonzero(patterns != pattern))]])
            alone.append(odd is not None and len(set(rest) - {None}) == 1 and odd not in rest)
    return alone, split


def show(form, pages, patterns):
    counts = np.array([len(page.features["points"]) for page in pages])
    figures = [share(counts >= 3), f"{np.median(counts):.0f}", share([page.features["reflected"] for page in pages])]
    print(f"| {form} | {' | '.join([*figures, *map(share, documents(pages, patterns))])} |", flush=True)


def share(hits):
    return f"{np.sum(hits)} of {len(hits)}" if len(hits) else ""


def scraps(table):
    for row in csv.DictReader(table.read_text().splitlines()):
        path = table.parent / row["file"]
        try:
            yield Measurement(path.name, features=measure(Measurement(path.name, {"file": File(path.name, path)})))
        except InputError:  # too small
            continue


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sheets", type=Path)
    parser.add_argument("git_dir")
    parser.add_argument("--scraps", type=Path)
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS))
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with options.sheets.open(newline="") as stream:
        sheets = list(csv.DictReader(stream))
    measured = {form: [] for form in options.only}
    for number, sheet in enumerate(sheets):
        stored = subprocess.check_output(["git", "-C", options.git_dir, "show", f"HEAD:{sheet['path']}"])
        image = Image.open(io.BytesIO(stored)).convert("RGB")
        for form, pages in measured.items():
            pages.append(as_page(*FORMS[form](image), quarter_turns=number))
    print("| Form | Three marks or more | Median marks | Called reflected | Odd piece alone | One pattern split |")
    print("|---|---|---|---|---|---|")
    patterns = np.array([sheet["pattern"] for sheet in sheets])
    for form, pages in measured.items():
        show(form, pages, patterns)
    show("all forms mixed", [page for pages in measured.values() for page in pages], np.tile(patterns, len(measured)))
    if options.scraps:
        pages = list(scraps(options.scraps))
        show("scraps from another scanner", pages, np.zeros(len(pages)))


if __name__ == "__main__":
    main()
