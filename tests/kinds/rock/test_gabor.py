import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor

from exemplar.errors import InputError
from exemplar.kinds.rock.methods.gabor import FREQUENCIES, ORIENTATIONS, cut_tiles, gabor_features
from exemplar.kinds.rock.surface import Surface


def surface(grey):
    return Surface(grey[..., None].astype(np.float32), np.ones(grey.shape, bool), 1)


@pytest.mark.parametrize(("frequency", "orientation"), [(1, 0), (3, 1), (6, 2), (7, 3), (10, 4), (13, 5)])
def test_features_equal_scikit_images(rng, frequency, orientation):
    tile = ndimage.gaussian_filter(rng.random((64, 64)), 0.6).astype(np.float32)
    parts = gabor(tile - tile.mean(), FREQUENCIES[frequency], ORIENTATIONS[orientation], n_stds=6, mode="wrap")
    response = np.hypot(*parts)
    levels = np.minimum(response / response.max() * 8, 7).astype(np.uint8)
    matrix = graycomatrix(levels, [1], [0], 8, symmetric=True, normed=True)
    expected = [graycoprops(matrix, name)[0, 0] for name in ("contrast", "homogeneity", "ASM", "correlation")]

    features = gabor_features(tile[None])
    assert features.shape == (1, 84, 6)
    np.testing.assert_allclose(
        features[0, frequency * 6 + orientation], [response.mean(), response.std(), *expected], 3e-3
    )


def test_a_planted_wave_excites_its_own_filter():
    wave = np.sin(2 * np.pi * 0.125 * np.indices((64, 64))[0]).astype(np.float32)
    frequency, orientation = divmod(gabor_features(wave[None])[0, :, 0].argmax(), 6)
    assert frequency == np.abs(FREQUENCIES - 0.125).argmin()
    assert np.degrees(ORIENTATIONS[orientation]) == pytest.approx(90)


def test_a_flat_tile_has_finite_features():
    assert np.isfinite(gabor_features(np.ones((1, 32, 32), np.float32))).all()


@pytest.mark.parametrize(("shape", "side"), [((516, 768), 128), ((128, 256), 40), ((256, 128), 40)])
def test_twelve_tiles_that_do_not_overlap_suit_the_image(shape, side):
    tiles = cut_tiles(surface(np.arange(shape[0] * shape[1]).reshape(shape)))
    assert tiles.shape == (12, side, side)
    assert len(np.unique(tiles)) == tiles.size


def test_the_border_is_trimmed_and_an_oversized_tile_refused():
    framed = surface(np.pad(np.zeros((80, 80)), 10, constant_values=1))
    assert not cut_tiles(framed, side=20, trim=0.1).any()
    with pytest.raises(InputError, match="does not fit"):
        cut_tiles(framed, side=128)
