import numpy as np
from PIL import Image

from exemplar.kinds.charts import QUESTIONED
from exemplar.kinds.pictures import LONGEST, draw_box, heat_overlay, side_by_side, to_image


def test_floats_are_clipped_and_large_arrays_shrunk():
    assert np.asarray(to_image(np.array([[-1, 0.2, 2]]))).tolist() == [[0, 51, 255]]
    assert to_image(np.zeros((100, 2800, 3), np.uint8)).size == (LONGEST, 50)


def test_a_row_keeps_its_order_and_its_limit_whatever_the_captions():
    row = side_by_side([Image.new("RGB", (3000, 1000), "red"), Image.new("L", (10, 900))], ["木材\n" + "x" * 999, "b"])
    assert max(row.size) <= LONGEST
    assert [caption[:2] for _, caption in row.info["panels"]] == ["木材", "b"]
    assert (row.getpixel((0, 0)), row.getpixel((row.width - 1, 0))) == ((255, 0, 0), (0, 0, 0))


def test_only_hot_places_are_tinted():
    marked = heat_overlay(Image.new("L", (80, 40), 128), np.array([[1.0, 1, 0, 0]]))
    red, _, blue = marked.getpixel((5, 20))
    assert red > blue + 100
    assert marked.getpixel((75, 20)) == (128, 128, 128)


def test_a_box_shows_on_a_picture_of_its_own_colour():
    image = Image.new("RGB", (40, 40), QUESTIONED)
    draw_box(image, (10, 10, 30, 30))
    assert image.getpixel((9, 20)) == (255, 255, 255)
    assert image.getpixel((20, 20)) == image.getpixel((0, 0))
