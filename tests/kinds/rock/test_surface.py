import numpy as np
import pytest
from scipy import ndimage

from exemplar.errors import InputError
from exemplar.kinds.rock.example.simulate import Bed, simulate_rock
from exemplar.kinds.rock.methods.views import cut_views
from exemplar.kinds.rock.surface import find_surface


@pytest.fixture
def rock(rng):
    return simulate_rock(Bed(5), rng)


@pytest.mark.parametrize("turns", range(4))
def test_quarter_turns_mirrors_and_the_lamp_leave_the_views_unchanged(rock, turns):
    changed = np.rot90(rock[::-1], turns) * np.array([0.7, 0.6, 0.5], np.float32)
    np.testing.assert_allclose(cut_views(find_surface(changed)), cut_views(find_surface(rock)), atol=1e-4)


@pytest.mark.parametrize("fill", [0, 1])
def test_the_corners_that_a_turn_leaves_are_not_rock(rock, fill):
    surface = find_surface(ndimage.rotate(rock, 30, order=1, cval=fill))
    assert surface.mask.sum() == pytest.approx(rock[..., 0].size, rel=0.12)
    assert np.abs(surface.pixels - fill).max(axis=2).min() > 0.05


def test_a_piece_is_cut_from_its_tray(rock, rng):
    photograph = (rng.normal(0, 0.004, (300, 400, 3)) + np.array([0.2, 0.3, 0.7])).astype(np.float32)
    photograph[60:204, 90:346] = rock
    surface = find_surface(photograph)
    assert surface.mask.shape == pytest.approx(rock.shape[:2], abs=10)
    assert surface.pixels.mean(axis=(0, 1)) == pytest.approx(rock.mean(axis=(0, 1)), abs=0.02)


def test_a_frame_full_of_rock_is_kept_whole_and_a_large_one_reduced(rock):
    assert find_surface(rock).mask.all()
    assert find_surface(np.tile(rock, (7, 5, 1))).form == (2, 3)
    assert find_surface(rock[..., :1].repeat(3, axis=2)).form == (1, 1)


def test_blank_and_tiny_images_are_refused(rock):
    with pytest.raises(InputError, match="blank"):
        find_surface(np.full_like(rock, 0.5))
    with pytest.raises(InputError, match="at least 48 pixels"):
        find_surface(rock[:20])
