import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy.ndimage import gaussian_filter
from skimage.morphology import thin

from exemplar.errors import InputError
from exemplar.kinds.signature.example.simulate import BLUE, letter, signed, slip
from exemplar.kinds.signature.kind import Signature
from exemplar.kinds.signature.overlay import best_overlay
from exemplar.kinds.signature.reading.path import centre_lines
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


def test_a_fax_is_measured_with_square_pixels_and_its_region_counts_its_own(measure):
    page = letter(STROKES).convert("L")
    fax = page.resize((1687, 1146), Image.Resampling.BOX)
    fax.info["dpi"] = 204, 98
    found, clean = measure(fax, "tif"), measure(page)
    assert found.features["shape"] == pytest.approx(clean.features["shape"], rel=0.04)
    assert found.features["region"] == pytest.approx(clean.features["region"] * (1.02, 0.49, 1.02, 0.49), abs=6)


def test_a_typed_name_under_the_signature_is_taken_out(measure):
    page = letter(STROKES)
    ImageDraw.Draw(page).text((700, 1685), "A. Writer", "black", ImageFont.load_default(30))
    assert_same_ink(measure(page, region="480,1500,950,1740"), measure(slip(STROKES)))
    assert measure(page).features["crowded"]


def test_a_stamp_on_a_nearly_empty_page_is_no_sure_signature(measure):
    page = Image.new("L", (1654, 2339), 255)
    ImageDraw.Draw(page).text((170, 200), "Annex to the agreement", 0, ImageFont.load_default(30))
    ImageDraw.Draw(page).ellipse((1200, 100, 1500, 260), outline=0, width=4)
    assert measure(page).features["doubtful"]


@pytest.mark.parametrize("seed", range(3))
def test_thinning_is_that_of_scikit_image(seed):
    blots = np.pad(gaussian_filter(np.random.default_rng(seed).normal(size=(60, 90)), 2) > 0, 1)
    assert np.array_equal(centre_lines(blots.astype(np.uint8)), np.argwhere(thin(blots))[:, ::-1])
