"""Simulated signatures, imitations and signed pages. They show how the job goes and prove nothing about accuracy."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import CubicSpline

from exemplar.evidence.training import Floats
from exemplar.kinds.base import Example

Strokes = list[Floats]  # the points that the pen passes through, in millimetres with y down

BLACK, BLUE, WHITE = (25, 25, 25), (40, 70, 170), (255, 255, 255)
SLIP_MM = (70, 30)
OWN_ERROR, IMITATOR_ERROR = 0.28, 1.0  # millimetres
# Turning points of letter-like moves: a loop up, a loop down, a bowl, two arches and a spike.
MOVES = (
    ((2.2, -5), (1.8, -8), (0.8, -5), (1.8, 0)),
    ((1.5, -2.5), (1.8, 3), (0.3, 5.5), (0.4, 2.5), (2.8, -0.5)),
    ((2.4, -3), (0.6, -1.8), (1.2, 0), (2.6, -2.6), (3.2, 0)),
    ((0.9, -2.8), (1.4, 0), (2.4, -2.8), (3.1, 0)),
    ((1.4, -3.4), (1.9, 0)),
)


def habit(writer: int) -> Strokes:
    """The signature that a simulated writer has in mind: two words and a flourish."""
    rng = np.random.default_rng([writer])
    strokes, x, slant = [], 0.0, rng.uniform(-0.1, 0.5)
    for _ in range(2):
        points = [np.array([[x, 0.0]])]
        for place in range(rng.integers(4, 7)):
            move = np.array(MOVES[rng.integers(len(MOVES) if place else 3)]) * (1 if place else 1.5)
            points.append(move * rng.uniform(0.8, 1.25, 2) + rng.normal(0, 0.2, move.shape) + (x, 0))
            x = points[-1][-1, 0] + 0.6
        strokes.append(np.vstack(points))
        x += 4
    strokes.append(np.column_stack([np.linspace(0.1, 0.9, 4) * x, rng.uniform(1.5, 5, 4)]))
    return [stroke @ [[1, 0], [-slant, 1]] for stroke in strokes]


def signed(writer: int, attempt: int, *, error: float = OWN_ERROR) -> Strokes:
    rng = np.random.default_rng([writer, attempt, 1])
    posture = np.eye(2) + rng.normal(0, error / 14, (2, 2))
    return [(stroke + rng.normal(0, error, stroke.shape)) @ posture for stroke in habit(writer)]


def imitated(writer: int, attempt: int) -> Strokes:
    return signed(writer, 1000 + attempt, error=IMITATOR_ERROR)


def slip(
    strokes: Strokes, *, dpi: int = 300, pen: tuple[int, int, int] = BLACK, paper: tuple[int, int, int] = WHITE
) -> Image.Image:
    """A scan of the signature alone."""
    image = Image.new("RGB", (round(SLIP_MM[0] * dpi / 25.4), round(SLIP_MM[1] * dpi / 25.4)), paper)
    sign(image, strokes, (0, 0), dpi=dpi, pen=pen)
    image.info["dpi"] = dpi, dpi
    return image


def sign(page: Image.Image, strokes: Strokes, corner: tuple[int, int], *, dpi: int, pen: tuple[int, int, int]) -> None:
    """Write in a space of `SLIP_MM` whose top left is at `corner`, in pixels."""
    fine = 3 * dpi / 25.4
    ink = Image.new("L", (round(SLIP_MM[0] * fine), round(SLIP_MM[1] * fine)))
    every = np.vstack(strokes)
    shift = np.array(SLIP_MM) / 2 - (every.min(axis=0) + every.max(axis=0)) / 2
    for stroke in strokes:
        path = CubicSpline(np.arange(len(stroke)), stroke)(np.linspace(0, len(stroke) - 1, 12 * len(stroke)))
        steps = np.gradient(path, axis=0)
        # The pen bears down as it is pulled towards the writer, and lightly as it lands and leaves.
        pressure = 0.75 + 0.25 * steps[:, 1] / np.hypot(*steps.T)
        pressure[:6] *= np.linspace(0.7, 1, 6)
        pressure[-6:] *= np.linspace(1, 0.7, 6)
        points, draw, radius = ((path + shift) * fine).tolist(), ImageDraw.Draw(ink), 0.175 * fine
        for at in np.argsort(pressure[:-1]):
            draw.line([*points[at], *points[at + 1]], round(255 * pressure[at]), round(2 * radius))
            draw.circle(points[at], radius - 0.5, round(255 * pressure[at]))
    page.paste(pen, corner, ink.reduce(3))


def letter(strokes: Strokes, *, corner: tuple[int, int] = (420, 1500)) -> Image.Image:
    """A printed A4 page at 200 dpi, signed in blue across a ruled line."""
    page = Image.new("RGB", (1654, 2339), (246, 243, 234))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(30)
    draw.text((170, 200), "Simulated agreement", BLACK, ImageFont.load_default(54))
    for clause in range(12):
        text = f"{clause + 1}. This page was made by a program, as an example. No person has agreed to anything here."
        draw.text((170, 340 + 70 * clause), text, BLACK, font)
    left, line = corner[0], corner[1] + 150
    draw.text((left - 200, line - 32), "Signature:", BLACK, font)
    draw.line((left - 40, line, left + 680, line), BLACK, 2)
    sign(page, strokes, corner, dpi=200, pen=BLUE)
    page.info["dpi"] = 200, 200
    return page


def write_example(folder: Path) -> Example:
    for writer, name in enumerate("ABC"):
        own = folder / "references" / f"Simulated writer {name}"
        for part, make, count in (("genuine", signed, 8), ("forged", imitated, 4)):
            (own / part).mkdir(parents=True)
            for attempt in range(count):
                scan = slip(make(writer, attempt)).convert("L")
                scan.save(own / part / f"simulated-{attempt + 1}.png", dpi=scan.info["dpi"])
    pictures = {
        "A page signed by Simulated writer A": ("signed-page", letter(signed(0, 50))),
        "An imitation of Simulated writer A": ("imitation", slip(imitated(0, 50), pen=BLUE)),
        "A tracing of a signature of Simulated writer A": (
            "tracing",
            slip(signed(0, 2), pen=BLUE).rotate(4, Image.Resampling.BICUBIC, fillcolor=WHITE),
        ),
    }
    questioned = {}
    for caption, (name, picture) in pictures.items():
        questioned[caption] = folder / f"simulated-{name}.png"
        picture.save(questioned[caption], dpi=picture.info["dpi"])
    pasted = folder / "simulated-contract.pdf"
    smaller = [0.9 * stroke for stroke in signed(0, 60)]
    pages = letter(signed(0, 60)), letter(signed(0, 61)), letter(smaller, corner=(700, 1700))
    pages[0].save(pasted, save_all=True, append_images=pages[1:], resolution=200, creationDate=None, modDate=None)
    return Example(folder / "references", questioned, {"A contract with one signature on two of its pages": pasted})
