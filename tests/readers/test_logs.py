import numpy as np
import pytest

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.logs import Top, read_log, read_tops
from exemplar.records import File


@pytest.fixture
def write(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "stored").write_bytes(text.encode(encoding))
        return File("given", tmp_path / "stored")

    return written


def las(rows, unit="M", curves="HCAL.IN :\nGR.GAPI :"):
    return f"~V\nVERS. 2.0:\nWRAP. NO:\n~W\nNULL. -999.25:\n~C\nDEPT.{unit} :\n{curves}\n~A\n{rows}\n"


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("unit", "scale"), [("M", 1), ("FT", 0.3048), ("F", 0.3048)])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_log_ascends_in_metres(write, step, unit, scale, ending):
    rows = ["100 8.5 40", "101 -999.25 50", "102 9 -9999"][::step]
    log = read_log(write(las("\n".join(rows), unit).replace("\n", ending)), unit="ft")
    np.testing.assert_allclose(log.depths_m, np.array([100, 101, 102]) * scale)
    np.testing.assert_array_equal(log.curves["caliper"].values, [8.5, np.nan, 9])
    np.testing.assert_array_equal(log.curves["gamma"].values, [40, 50, np.nan])


@pytest.mark.parametrize(
    "text",
    [
        las("100.5 8.5 40\n101-999.25 50").lower(),
        las("100,5 8,5 40\n# a gap\n101 NA 50"),
        las("100.5, 8.5, 40\n101,,50"),
        las("100,5;8,5;40\n101;-1;50").replace("-999.25", "-1"),
        las("100.5\n8.5 40\n101\n-999.25\n50").replace("NO:", "YES:"),
        "Well 7\nDepth (m);Caliper (in);Gamma ray [API];Note\n100,5;8,5;40;good\n101;;50;\n",
        "DEPT,CALI,GR\nm,in,gAPI\n100.5,8.5,40\n101,-999.25,50\n",
    ],
    ids=range(7),
)
def test_logs_are_read_as_people_save_them(write, text):
    log = read_log(write(text))
    np.testing.assert_array_equal(
        [log.depths_m, log.curves["caliper"].values, log.curves["gamma"].values],
        [[100.5, 101], [8.5, np.nan], [40, 50]],
    )
    assert log.curves["caliper"].unit.lower() == "in"


def test_an_empty_curve_gives_way_to_another_of_its_kind(write):
    log = read_log(write(las("1 -999.25 8\n2 -999.25 9", curves="CALI.IN :\nHCAL.IN :")))
    assert log.curves["caliper"].mnemonic == "HCAL"


def test_units_are_asked_for(write):
    with pytest.raises(UnstatedError):
        read_log(write(las("1 2 3\n2 3 4", "").replace("~W\nNULL. -999.25:\n", "")))
    assert read_log(write(las("1 2 3\n2 3 4", "")), unit="ft").depths_m[0] == 0.3048
    with pytest.raises(UnstatedError):
        read_tops(write("Tor,3850\nHod,4047\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "not a LAS file"),
        ("", "empty"),
        (las("1 2 3\n2 3 4").replace("~W", "~W\nSTRT.FT 1:"), "correct one"),
        (las("1 2 3\n2 3\n3 4\n4 5"), "row 12: the row has 2 values for 3 curves"),
        (las("7 1 2 3\n7 2 3 4"), "4 values for 3 curves"),
        (las("1 2 3\n2 wide 4"), "'wide' under HCAL"),
        (las("1 2 3\n2 3 4", "S"), "metres or feet"),
        (las("1 2 3\n2 3 4", curves="DEN.G/CC :\nNEU.% :"), "DEPT, DEN, NEU"),
    ],
)
def test_a_bad_log_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_log(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "Rødby,304.8\nHod,609.6",
        "formation,top_ft\nHod,2000\nRødby,1000\nAbsent,\n",
        "Well 7\n\nTop (m);Formation\n304,8;Rødby\n609,6;Hod\n",
        "Well,Surface,TVD (m),MD (ft)\nA,Rødby,300,1000\nA,Hod,550,2000\n",
        "name\tdepth\nRødby\t1000 ft\nHod\t609.6m\n",
        "name,top (ftMD)\nRødby,1000\nHod,2000\nTotal,3000\n",
        "Rig floor,25\nname,top_m\nRødby,304.8\nHod,609.6\n",
        "name;top (ft);dip\nRødby;1.000;1,5\nHod;2.000;2,5\n",
        "name,top TWT (ms),depth (m)\nRødby,250,304.8\nHod,480,609.6\n",
        "name,depth\n,ft\nRødby,1000\nHod,2000\n",
    ],
)
def test_tops_are_read_as_people_write_them(write, text):
    assert read_tops(write(text), unit="m") == [Top("Rødby", 304.8), Top("Hod", 609.6)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,top_m\nTor,3850\nHod,deep\n", "row 3"),
        ("name,top_m\nTor,about 3850\nHod,4047\n", "row 2"),
        ("name,tvd_m\nTor,3850\n", "measured depth"),
        ("Tor,3850,3700\nHod,4047,3900\n", "unclear"),
        ("well,name,top_m\nA,Tor,3850\nB,Tor,3900\n", "several wells"),
        ("name;top_m\nTor;850\nHod;1.047\n", "decimals or thousands"),
        ("name,thickness_m\nTor,85\n", "unclear"),
        ("just words\n", "no row"),
    ],
)
def test_doubtful_tops_are_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_tops(write(text), unit="m")


def test_the_volve_well(shared):
    log = read_log(File("volve.las", shared / "rock/volve.las"))
    assert (log.depths_m[0], log.curves["gamma"].values[0], log.curves["caliper"].unit) == (102.1568, 5.3274, "IN")
    tops = read_tops(File("tops.csv", shared / "rock/volve-tops.csv"), unit="m")
    assert (len(tops), tops[0], tops[14]) == (23, Top("UTSIRA FM", 846), Top("BLODØKS FM", 4150))


def test_a_curve_of_no_known_name_is_picked(write):
    log = write(las("1 2 3\n2 3 4", curves="XA.IN :\nXB.CPS :"))
    with pytest.raises(UnstatedError) as asked:
        read_log(log)
    assert (asked.value.column, asked.value.choices) == ("gamma_curve", ("XA", "XB"))
    curves = read_log(log, gamma="xb", caliper="XA").curves
    assert (curves["gamma"].values.tolist(), curves["caliper"].values.tolist()) == ([3, 4], [2, 3])
    with pytest.raises(UnstatedError, match="no readings under GR"):
        read_log(log, gamma="GR")


def test_vertical_depths_alone_are_refused(write):
    with pytest.raises(InputError, match="vertical depth"):
        read_log(write(las("1 2 3\n2 3 4").replace("DEPT", "TVDSS")))


@pytest.mark.parametrize("name", ["two-runs", "tvd", "gamm", "bs-param", "v3"])
def test_logs_that_were_once_misread(shared, name):
    log = read_log(File(name, shared / f"faults/{name}.las"))
    assert log.curves["gamma"].values.tolist() == [50, 60, 70]
    assert log.depths_m.tolist() == ([150, 152, 154] if name == "tvd" else [100, 101, 102])
    assert ("caliper" in log.curves) == (name in ("gamm", "bs-param", "v3"))
    if name == "bs-param":
        assert (log.curves["bit_size"].values.tolist(), log.curves["bit_size"].unit) == ([8.5] * 3, "IN")
