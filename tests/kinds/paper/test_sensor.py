import numpy as np
import pytest

from exemplar.errors import InputError
from exemplar.kinds.paper.kind import Paper

HEADER = "label,step_1,step_2,angle_1,angle_2"


@pytest.fixture
def read(tmp_path, read_paper):
    def run(*lines):
        path = tmp_path / "readings.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_paper(path)

    return run


def test_marks_are_wave_vectors_with_angles_modulo_180(read):
    (reading,) = read(HEADER, "A,2,0.5,360,270")
    np.testing.assert_allclose(reading.features["points"], [[0.5, 0], [0, 2]], atol=1e-12)
    assert reading.columns == {"label": "A"}
    assert Paper().inspect(reading)["marks"] == [
        {"step_mm": 2, "angle_deg": 0, "strength": None},
        {"step_mm": 0.5, "angle_deg": 90, "strength": None},
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ("Lot;Step 1 (mm);Angle 1 (°);Step 2 (mm);Angle 2 (°)", "A;1,32;179,4;1,6;132,5"),
        ("Sensor export", "", "label,ANGLE2,ANGLE1,STEP2,STEP1", "A,132.5,179.4,1.6,1.32"),
        ("label,Step (mm) 1,Step (mm) 2,Angle [deg] 1,Angle [deg] 2", "A,1.32,1.6,-0.6,312.5"),
    ],
)
def test_other_spellings_give_the_same_marks(read, lines):
    (clean,), (other,) = read(HEADER, "A,1.32,1.6,179.4,132.5"), read(*lines)
    np.testing.assert_allclose(other.features["points"], clean.features["points"])


def test_a_row_may_have_fewer_marks(read):
    (reading,) = read(f"{HEADER},intensity_1,intensity_2", "A,1.32,,179.4,,8.5,")
    assert Paper().inspect(reading)["marks"] == [{"step_mm": 1.32, "angle_deg": 179.4, "strength": 8.5}]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,1.32,-1.6,0,50", "step_2 is -1.6"),
        ("B,1.32,wide,0,50", "'wide' under step_2"),
        ("B,1.32,1.6,0,", "angle_2 is empty"),
        ("B,1.32,1.6,0,1325", "angle_2 is 1325"),
        ("B,1320,1.6,0,50", "step_1 is 1320"),
        ("B,,,,", "no step and no angle"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_go_on(read, row, cause):
    good, bad, last = read(HEADER, "A,1.32,1.6,0,50", row, "C,1.32,1.6,0,50")
    assert (good.label, last.label, bad.place) == ("A", "C", "row 3")
    assert cause in bad.cause


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("step_1,step_2,angle_1,note", "angle_2 is missing"),
        ("step_1,step_3,angle_1,angle_3", "step_2, angle_2 are missing"),
        ("step_1 (in),step_2,angle_1,angle_2", "must be in mm"),
        ("step_1,step_2,angle_1 (rad),angle_2", "must be in degrees"),
    ],
)
def test_bad_headings_are_refused(read, header, cause):
    with pytest.raises(InputError, match=cause):
        read(header, "1.3,1.6,1,2")
