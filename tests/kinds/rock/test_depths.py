from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.rock.depths import reference_depth, with_depth
from exemplar.kinds.rock.methods.base import pairs_won
from exemplar.kinds.rock.methods.pooled import smooth_along
from exemplar.kinds.rock.well import Well, joined, open_hole
from exemplar.records import File, Measurement


def photo(name="a.jpg", **columns):
    return Measurement(name, {"file": File(name, Path(name))}, columns)


def well_of(*depths):
    return Well.of([with_depth(photo(depth=f"{each}m")) for each in depths])


@pytest.mark.parametrize(
    ("reference", "label", "metres"),
    [
        (photo("well_2450m_01.jpg"), "2450", (2450, 2450)),
        (photo("A-12-2450.5m x10 5mm.tif"), "2450.5", (2450.5, 2450.5)),
        (photo("well_7_2450,5 M.jpg"), "2450.5", (2450.5, 2450.5)),
        (photo("well_2450-2455m_01.jpg"), "2450-2455", (2450, 2455)),
        (photo("2450m_2455m.jpg"), "2450-2455", (2450, 2455)),
        (photo("well_2450_2455m.jpg"), "2450-2455", (2450, 2455)),
        (photo("well_8000ft_01.jpg", depth_unit="m"), "8000 ft", (2438.4, 2438.4)),
        (photo("well_8000_01.jpg", depth_unit="ft"), "8000 ft", (2438.4, 2438.4)),
        (photo("1.jpg", label="1879.50", depth_unit="m"), "1879.50", (1879.5, 1879.5)),
        (photo("x_2450m.jpg", label="Hugin sand"), "Hugin sand", (2450, 2450)),
        (photo("x_2450m.jpg", label="3"), "3", (2450, 2450)),
        (photo("x_2450m.jpg", depth_m="31.15", label="31.150"), "31.150", (31.15, 31.15)),
        (photo(depth_ft="100"), "100 ft", (30.48, 30.48)),
        (photo(top_ft="100", base_ft="200"), "100-200 ft", (30.48, 60.96)),
        (photo(depth="10 to 20", depth_unit="m"), "10-20", (10, 20)),
    ],
)
def test_a_reference_gets_its_depth_and_keeps_a_given_label(reference, label, metres):
    placed = with_depth(reference)
    assert placed.label == label
    assert reference_depth(photo("renamed_1m.jpg", **placed.columns)).metres == metres


@pytest.mark.parametrize("reference", [photo("well_2450_01.jpg"), photo(label="1879.50"), photo(depth="2450")])
def test_a_unit_is_never_guessed(reference):
    with pytest.raises(UnstatedError) as doubt:
        with_depth(reference)
    assert (doubt.value.column, doubt.value.choices) == ("depth_unit", ("m", "ft"))


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (photo("IMG_2450.jpg", depth_unit="m"), "needs a depth"),
        (photo("0001.png", depth_unit="m"), "needs a depth"),
        (photo("2450_5m.jpg"), "one number or two"),
        (photo("8,000ft.jpg"), "decimals or thousands"),
        (photo("2450m_x_2600m.jpg"), "several depths"),
        (photo("2455-2450m.jpg"), "below the base"),
        (photo(depth_m="100", depth_ft="100"), "disagree"),
        (photo(depth_m="-5"), "not a depth"),
        (photo(depth_m="245000"), "deeper than any well"),
    ],
)
def test_a_doubtful_depth_is_refused(reference, cause):
    with pytest.raises(InputError, match=cause) as error:
        with_depth(reference)
    assert error.value.file == reference.item


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 999_999), st.sampled_from(["m", "ft", " m", "FT"]), st.sampled_from(["", "well_", "B-7 x "]))
def test_any_written_depth_is_read_back(hundredths, unit, prefix):
    depth = reference_depth(photo(f"{prefix}{hundredths / 100}{unit}_03.png"))
    assert (depth.top, depth.base, depth.unit) == (hundredths / 100, hundredths / 100, unit.strip().lower())


def test_depths_reach_halfway_to_their_neighbours_and_a_missing_sample_leaves_a_gap():
    well = well_of(120, 100, 110, 140, 152, 500)
    assert well.stretches.tolist() == [[94, 105], [105, 115], [115, 126], [134, 146], [146, 158], [494, 506]]
    assert well.gaps.tolist() == [[82, 94], [126, 134], [158, 170], [482, 494], [506, 518]]
    assert well_of("10-20", "20-30", "34-44").stretches.tolist() == [[10, 20], [20, 32], [32, 44]]


def test_cells_are_joined_where_they_touch():
    assert joined(np.array([[125, 135], [95, 105], [105, 115], [140, 140]])) == [[95, 115], [125, 135]]


def test_the_open_hole_needs_units_and_order():
    assert open_hole({"casing_shoe": "1000 ft", "bit": "900m"}) == (304.8, 900)
    with pytest.raises(InputError, match="with its unit"):
        open_hole({"bit": "900"})
    with pytest.raises(InputError, match="above the bit"):
        open_hole({"casing_shoe": "900m", "bit": "900ft"})


def test_smoothing_interpolates_a_missing_depth_and_spares_a_distant_one():
    means = np.array([[0.0], [np.nan], [2.0], [50.0]])
    smooth = smooth_along(means, np.array([4, 0, 4, 4]), np.array([0, 1, 2, 5000.0]), spacing=1, pull=0.5)
    np.testing.assert_allclose(smooth[:, 0], [0.11, 1, 1.89, 50], atol=0.01)


def test_pairs_won_counts_a_tie_as_half():
    assert pairs_won(np.array([[1.0, 2, 1, 0, -np.inf]]), np.array([0])) == 0.5
