from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.spectrum.axes import collection_bands, covers, on_bands
from exemplar.kinds.spectrum.example import WAVELENGTHS as X
from exemplar.kinds.spectrum.methods.treatment import Recipe, savitzky_golay, treat


def smooth(x):
    return 0.4 + 0.3 * np.sin(x / 90)


@pytest.mark.parametrize("x", [X, np.arange(390.3, 1010, 5), np.arange(390.1, 1010, 0.7)])
def test_units_quantities_and_sampling_meet_on_one_grid(bench, x):
    y, bands = smooth(x), collection_bands([bench.spectrum(smooth(X))])
    forms = [
        bench.spectrum(100 * y, x),
        bench.spectrum(10_000 * y, x / 1000, x_unit="um"),
        bench.spectrum(-np.log10(y)[::-1], 1e7 / x[::-1], x_unit="cm-1", quantity="absorbance"),
        bench.spectrum((1 - y) ** 2 / (2 * y), x, quantity="kubelka-munk"),
    ]
    assert on_bands(forms, bands) == pytest.approx(np.tile(smooth(X), (4, 1)), abs=1e-4)


@pytest.mark.parametrize("quantity", ["transmittance", "intensity"])
def test_what_cannot_be_converted_is_refused(bench, quantity):
    with pytest.raises(InputError, match="cannot be converted"):
        on_bands([bench.spectrum(smooth(X), quantity=quantity)], collection_bands([bench.spectrum(smooth(X))]))


@pytest.mark.parametrize("column", ["x_unit", "quantity"])
def test_a_unit_is_asked_for_but_inspect_needs_none(bench, column):
    item = bench.spectrum(smooth(X))
    item = replace(item, columns={name: value for name, value in item.columns.items() if name != column})
    assert bench.kind.inspect(item)["x"] == list(X)
    with pytest.raises(UnstatedError) as doubt:
        bench.kind.admit(item)
    assert doubt.value.column == column


def test_nothing_is_extrapolated_or_drawn_across_a_gap():
    x = np.array([*range(10, 20), *range(40, 50)], dtype=float)
    assert list(covers(x, np.array([9.5, 10, 12.5, 19.3, 30, 40, 49.5]))) == [0, 1, 1, 0, 0, 1, 0]


def test_the_grid_is_what_all_references_share(bench):
    coarse = np.arange(501.0, 1200, 10)
    bands = collection_bands([bench.spectrum(smooth(x), x) for x in (X, X, coarse)])
    assert list(bands.x) == list(coarse[coarse < 1000])
    with pytest.raises(InputError, match="share too few"):
        collection_bands([bench.spectrum(smooth(x), x) for x in (X, X + 900)])


def test_excluded_bands_leave_no_trace(bench):
    clean, spoiled = bench.spectrum(smooth(X)), bench.spectrum(smooth(X) + ((X >= 600) & (X <= 650)))
    bands = collection_bands([clean], "0.6-0.65 um, 990 to 1100 nm")
    first, second = treat(on_bands([clean, spoiled], bands), bands, Recipe(window=5, derivative=1))
    assert list(first) == list(second)
    assert first == pytest.approx(0.3 * 4 / 90 * np.cos(bands.x / 90), abs=1e-4)
    with pytest.raises(InputError, match="must be ranges"):
        collection_bands([clean], "water")


@pytest.mark.parametrize("derivative", [0, 1, 2])
@pytest.mark.parametrize("window", [5, 11])
def test_the_filter_is_savitzky_and_golays(window, derivative):
    rows = np.random.default_rng(0).random((3, 30))
    assert savitzky_golay(rows, window, derivative) == pytest.approx(savgol_filter(rows, window, 2, derivative))
