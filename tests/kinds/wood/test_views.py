import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.kinds.wood.example.collection import SPECIES
from exemplar.kinds.wood.example.simulate import section
from exemplar.kinds.wood.methods.scale import common_band
from exemplar.kinds.wood.methods.views import cut_views, even_out, lay, paint
from exemplar.records import Measurement

WOOD = section(SPECIES["Annulata", "densa"], np.random.default_rng(0))[:240].astype(np.float32) / 255


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("flip", [1, -1])
def test_every_quarter_turn_and_flip_is_laid_the_same_way(turns, flip):
    turned = np.rot90(WOOD, turns)[::flip]
    laid, back = lay(turned)
    assert np.array_equal(laid, lay(WOOD)[0])
    assert np.array_equal(back(laid), turned)


def test_exposure_and_uneven_light_are_evened_out():
    dim = WOOD * np.linspace(0.3, 0.7, WOOD.shape[1], dtype=np.float32) + 0.1
    assert np.abs(even_out(dim) - even_out(WOOD)).mean() < 0.01


def test_a_large_image_keeps_detail_that_shrinking_loses():
    stripes = np.tile(0.5 + 0.3 * np.sin(np.arange(2000, dtype=np.float32) * 2 * np.pi / 4), (1500, 1))
    views = cut_views(stripes)
    assert len(views[-1].tiles) > 1
    assert views[-1].tiles.std() > 0.1 > 3 * views[1].tiles.std()


@pytest.mark.parametrize("shape", [(64, 640), (700, 500), (300, 300)])
def test_tiles_are_painted_back_where_they_were_cut(shape):
    down, across = np.mgrid[: shape[0], : shape[1]].astype(np.float32) / min(shape)
    waves = 0.5 + 0.2 * np.sin(17 * across + 1) * np.sin(11 * down)
    for view in cut_views(waves):
        painted = paint([view], [view.tiles - 0.5], shape)
        covered = paint([view], [np.ones_like(view.tiles)], shape) > 0.99
        down, across = np.indices(painted.shape) / min(painted.shape)
        expected = np.sin(17 * across + 1) * np.sin(11 * down)
        assert np.corrcoef(painted[covered], expected[covered])[0, 1] > 0.9


def sized(side, field=None, **columns):
    zooms = [view.zoom for view in cut_views(np.zeros((side, side), np.float32))]
    return Measurement("", columns=columns, features={"zooms": np.array(zooms), "field": np.array(field or side)})


def test_views_are_chosen_by_the_stated_scale():
    band = common_band([sized(900, um_per_px="3"), sized(900, um_per_px="3"), sized(300, um_per_px="20")])

    def chosen(*arguments, **columns):
        return [views.tolist() for views in band.choices(sized(*arguments, **columns))]

    assert chosen(900, um_per_px="3") == [[3, 4, 5, 6]]
    assert chosen(900, um_per_px="1.2") == [[1, 2, 3, 4]]
    assert chosen(900, um_per_px="50") == []
    assert chosen(360, 900) == [[1, 2, 3, 4]]  # a region keeps its pixels' size
    assert chosen(360) == [[3, 4], [1, 2, 3, 4]]  # the same field, or a part of one


@pytest.mark.parametrize("shape", [(40, 300), (70, 900)])
def test_slivers_are_refused(measure, shape):
    with pytest.raises(InputError, match="too small or too narrow"):
        measure(np.zeros(shape, np.uint8))
