import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from exemplar.errors import InputError
from exemplar.kinds.signature.example.simulate import BLUE, letter, signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.reading.writing import Writing

STROKES = signed(0, 50)


def ruled(image):
    for y in range(30, image.height, 90):
        ImageDraw.Draw(image).line((0, y, image.width, y + 9), "black", 3)
    return image


def boxed(image):
    ImageDraw.Draw(image).rectangle((60, 30, 780, 230), outline="black", width=3)
    return image


def captioned(image):
    ImageDraw.Draw(image).text((10, 190), "." * 100, "black", ImageFont.load_default(40))
    ImageDraw.Draw(image).text((200, 305), "Alexander Samuel Norman", "black", ImageFont.load_default(36))
    return image


def dusty(image):
    rng = np.random.default_rng(0)
    for x, y in rng.uniform(0, image.size, (60, 2)):
        ImageDraw.Draw(image).circle((x, y), rng.uniform(0.5, 1.6), "black")
    return image


def shaded(image):
    grey = np.asarray(image.convert("L")) * np.linspace(0.55, 0.95, image.width)
    grey[:, 500:] *= 0.7
    return Image.fromarray(np.random.default_rng(0).normal(grey, 4).clip(0, 255).astype(np.uint8))


def moved(image):
    return ImageOps.expand(image, (700, 20, 10, 900), "white")


def assert_same_ink(found, clean):
    assert best_overlay(Writing.of(found), [Writing.of(clean)]).gap < 0.008
    assert found.features["shape"] == pytest.approx(clean.features["shape"], rel=0.04)


@pytest.mark.parametrize("spoil", [ruled, boxed, captioned, dusty, shaded, moved])
def test_only_the_signature_is_left(measure, spoil):
    found, clean = measure(spoil(slip(STROKES, pen=BLUE))), measure(slip(STROKES))
    assert_same_ink(found, clean)
    assert len(found.features["strokes"]) == pytest.approx(len(clean.features["strokes"]), rel=0.1)


def test_a_hand_drawn_underline_is_kept(measure):
    underline = np.array([[0, 11], [12, 10.8], [25, 10.9], [40, 11.2]])
    with_it, without = (measure(slip(STROKES[:2] + more)).features["size_px"] for more in ([underline], []))
    assert with_it[1] > without[1] + 10


def test_the_signature_is_found_on_a_printed_page(measure):
    found = measure(letter(STROKES, corner=(700, 1800)), "pdf")
    assert_same_ink(found, measure(slip(STROKES)))
    assert found.features["chosen"]
    assert list(Signature().preview(found, 300).region) == Signature().inspect(found)["region"]


def test_a_marked_region_wins_over_the_suggestion(measure):
    page = Image.new("RGB", (1300, 1400), "white")
    page.paste(slip(signed(1, 0), dpi=450))
    page.paste(slip(STROKES), (0, 1000))
    assert_same_ink(measure(page, region="0,1000,830,1360"), measure(slip(STROKES)))


def blank():
    return Image.new("RGB", (800, 300), "white")


@pytest.mark.parametrize(
    "picture",
    [
        blank(),
        shaded(blank()),
        dusty(blank()),
        ruled(blank()),
        Image.new("L", (800, 300), 0),
        Image.new("L", (1, 1), 255),
        ImageOps.invert(slip(STROKES)),
    ],
    ids=["white", "grainy", "dusty", "ruled", "black", "one pixel", "negative"],
)
@pytest.mark.parametrize("columns", [{}, {"region": "0,0,800,300"}])
def test_a_crop_without_pen_strokes_is_refused(measure, picture, columns):
    with pytest.raises(InputError, match="no ink found"):
        measure(picture, **columns)


def test_an_unsigned_page_is_refused(measure):
    with pytest.raises(InputError, match="no ink found"):
        measure(letter(STROKES, corner=(-900, 0)))
