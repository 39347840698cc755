import io

import numpy as np
import pytest
from PIL import Image

from exemplar.kinds.fingerprints import TOLERANCE, texture_fingerprint
from exemplar.kinds.wood.example.collection import SPECIES
from exemplar.kinds.wood.example.simulate import section

FIELDS = [Image.fromarray(section(SPECIES["Diffusa", "minuta"], np.random.default_rng(seed))) for seed in range(3)]


def as_jpeg(image):
    image.save(stream := io.BytesIO(), "JPEG", quality=40)
    return Image.open(stream)


def apart(first, second):
    return np.abs(texture_fingerprint(np.asarray(first)) - texture_fingerprint(np.asarray(second))).max()


@pytest.mark.parametrize(
    "change",
    [
        as_jpeg,
        lambda image: as_jpeg(image.resize((131, 131))),
        lambda image: image.transpose(Image.Transpose.ROTATE_90),
    ],
)
def test_a_copy_is_within_the_tolerance_and_another_field_is_not(change):
    assert apart(FIELDS[0], change(FIELDS[0])) < TOLERANCE / 2
    assert min(apart(other, change(FIELDS[0])) for other in FIELDS[1:]) > 1.5 * TOLERANCE


def test_a_plain_image_has_none():
    assert not texture_fingerprint(np.full((70, 90), 0.7)).any()
