import io
import re
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import exemplar
from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab.intake import Arranged, Intake
from exemplar.lab.measuring import checked
from exemplar.lab.stated import assumptions
from exemplar.readers import archives
from exemplar.readers.names import disk_names, shown_name

pytestmark = pytest.mark.usefixtures("toy")


def taken(lab, path, **stated):
    items = Intake(lab, load_kind("coin"), path, stated).items
    return [str(each) if isinstance(each, InputError) else (each.item, dict(each.columns)) for each in items]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_folders_name_labels_and_clutter_is_passed_over(lab, write, tmp_path):
    for name in ("N/10.coin", "N/2.coin", "S/one/a.coin", ".DS_Store", "N/Thumbs.db", "__MACOSX/N/._2.coin"):
        write(f"in/{name}", "5")
    assert taken(lab, tmp_path / "in") == [
        ("N/2.coin", {"label": "N"}),
        ("N/10.coin", {"label": "N"}),
        ("S/one/a.coin", {"label": "S", "specimen": "one"}),
    ]


def test_a_zip_s_wrapping_folder_is_no_label(lab, write):
    path = write("a.zip", zipped({"coins/한국/1.coin": "5", "coins/S/1.coin": "7"}))
    assert [columns["label"] for _, columns in taken(lab, path)] == ["S", "한국"]


def test_a_zip_of_one_source_keeps_its_label(lab, write):
    assert taken(lab, write("a.zip", zipped({"N/1.coin": "5"}))) == [("a.zip/N/1.coin", {"label": "N"})]


@pytest.mark.parametrize("name", ["../../../out.coin", "/out.coin", "..\\out.coin", "C:\\out.coin"])
def test_a_zip_cannot_write_outside_its_folder(lab, write, tmp_path, name):
    assert "points outside the ZIP" in taken(lab, write("a.zip", zipped({name: "5"})))[0]
    assert not list(tmp_path.rglob("out.coin"))


def test_damaged_and_swollen_zips_are_refused(lab, write, monkeypatch):
    assert "damaged" in taken(lab, write("a.zip", zipped({"a.coin": "5"})[:-9]))[0]
    monkeypatch.setattr(archives, "SMALL_BYTES", 1000)
    assert "may unpack to at most" in taken(lab, write("b.zip", zipped({"a.coin": "0" * 1_000_000})))[0]


def test_a_table_s_files_are_found_after_a_flat_upload_and_taken_once(lab, write, tmp_path):
    write("in/A.coin", "5")
    write("in/list.csv", "Label;File name\nN;scans\\a.COIN\nS;gone.coin\n")
    assert taken(lab, tmp_path / "in", tare=1) == [
        ("A.coin", {"label": "N", "tare": "1"}),
        "list.csv, row 3: the file 'gone.coin' is not with this table",
    ]


def test_two_listed_files_are_never_taken_for_one(lab, write):
    write("in/1.coin", "5")
    found = taken(lab, write("in/list.csv", "label,file\nN,n/1.coin\nS,s/1.coin\n"))
    assert all("is not with this table" in each for each in found)


def test_a_signed_in_user_s_table_cannot_reach_the_server_s_files(lab, write, home):
    secret = write("secret.coin", "5")
    table = write("in/list.csv", f"label,file\nN,../secret.coin\nN,{secret}\n")
    assert [columns for _, columns in taken(lab, table)] == [{"label": "N"}] * 2
    visitor = exemplar.Lab(home, exemplar.User("kim", "curator"))
    assert all("is not with this table" in each for each in taken(visitor, table))


def test_a_sensor_table_may_name_images_that_did_not_come_with_it(lab, write):
    table = write("t.csv", "label,file,step_1,angle_1\nA,img001.bmp,1.5,130\n")
    assert exemplar.add(lab, "x", table, kind="paper").added == 1


def test_litter_is_passed_over_in_a_zip_and_among_paths(lab, write):
    litter = (".DS_Store", "N/THUMBS.DB", "N/Icon\r", "N/1.coin:Zone.Identifier", "__MACOSX/N/._1.coin", "N\\")
    archive = write("a.zip", zipped(dict.fromkeys(litter, "") | {"N\\1.coin": "5"}))
    assert taken(lab, [archive, write("Thumbs.db", "")]) == [("a.zip/N/1.coin", {"label": "N"})]


def test_a_zip_s_names_may_be_utf_8_without_saying_so(lab, write):
    name = "Fômä-Fuçtîlü".encode()
    content = zipped({"x" * len(name) + "/1.coin": "5"}).replace(b"x" * len(name), name)
    assert taken(lab, write("a.zip", content))[0][1] == {"label": "Fômä-Fuçtîlü"}


@pytest.mark.parametrize(("label", "encoding", "asked"), [("Müller", "cp850", False), ("A급", "cp949", True)])
def test_a_zip_s_names_in_a_legacy_encoding_are_right_or_asked_about(lab, write, label, encoding, asked):
    name = label.encode(encoding)
    path = write("a.zip", zipped({"x" * len(name) + "/1.coin": "5"}).replace(b"x" * len(name), name))
    (found,) = Intake(lab, load_kind("coin"), path, {}).items
    assert (found.column == "name_encoding") if asked else (found.label == label)
    assert taken(lab, path, name_encoding=encoding)[0][1] == {"label": label}


def test_a_zip_of_too_many_files_is_refused_before_they_are_listed(lab, write):
    end = struct.pack("<4sQ2H2L4Q", b"PK\x06\x06", 44, 45, 45, 0, 0, 200_001, 200_001, 0, 0)
    assert "at most 200,000 files" in taken(lab, write("a.zip", end + bytes(42)))[0]


@pytest.fixture
def references(lab, write):
    """The columns of the references that a table about a.png gives."""

    def read(kind, text, **stated):
        Image.new("L", (4, 4)).save(write("in/a.png", b""))
        items = Intake(lab, load_kind(kind), write("in/list.csv", text), stated).items
        if isinstance(items[0], InputError):
            raise items[0]
        return load_kind(kind).as_reference(checked(load_kind(kind), items[0])).columns

    return read


@pytest.mark.parametrize(
    "text",
    [
        "File;Top depth (feet);Base depth in ft\na.png;8.000;8.010,5\n",
        'file,top_ft,base_ft\na.png,"8,000",8.0105E+03\n',
        "file;top;base\n;(ft);(ft)\na.png;8 000;8010,5\n",
    ],
)
def test_depths_are_read_as_people_write_them(references, text):
    assert references("rock", text, depth_unit="m")["label"] == "8000-8010.5 ft"


def test_a_point_before_three_digits_of_a_depth_is_asked_about(references):
    with pytest.raises(InputError, match=r"'2\.450' the point could mark"):
        references("rock", "file;depth_m\na.png;2.450\n")
    assert references("rock", "file;depth_m\na.png;2.450\n", decimal_mark="comma")["label"] == "2450"
    assert references("rock", "file,depth_m\na.png,2.450\n")["label"] == "2.45"
    with pytest.raises(InputError, match=r"write 2450 or 2\.4500"):
        references("rock", "file,label\na.png,2.450 m\n")


def test_a_forgery_is_never_taken_for_genuine_because_of_its_heading(references):
    assert references("signature", "file,label,Genuine (yes/no)\na.png,A,0.0\n")["genuine"] == "no"
    for text in ("file,label,type\na.png,A,Forged\n", "file,label,forgery\na.png,A,yes\n"):
        with pytest.raises(InputError, match="column headed genuine"):
            references("signature", text)


def test_a_kind_s_marking_folder_is_no_label_and_no_specimen(lab, write, tmp_path):
    Image.new("L", (4, 4)).save(write("in/Kim/Forged/one/a.png", b""))
    (item,) = Intake(lab, load_kind("signature"), tmp_path / "in", {}).items
    assert item.columns == {"label": "Kim", "specimen": "one", "genuine": "no"}


def test_a_table_of_images_needs_its_file_column(references):
    with pytest.raises(InputError, match="column headed file"):
        references("wood", "photo,label\na.png,Oak\n")


def test_a_cube_without_its_header_asks_for_it(lab, write):
    (error,) = exemplar.inspect(lab, write("lid.BIL", bytes(range(1, 256)) * 9), kind="spectrum")
    assert "give its .hdr file" in str(error)


def scans(lab, folder, tags, paths=None, **stated):
    """The dpi column that each scan gets, and what a finding would say of it."""
    folder.mkdir(exist_ok=True)
    for number, dpi in enumerate(tags):
        Image.new("L", (4, 4)).save(folder / f"{number}.png", **({"dpi": (dpi, dpi)} if dpi else {}))
    items = Intake(lab, load_kind("paper"), paths or folder, stated).items
    return [
        each.column if isinstance(each, InputError) else (each.columns.get("dpi"), *assumptions(Kind, each))
        for each in items
    ]


def test_a_given_resolution_goes_to_the_files_that_lack_one(lab, tmp_path):
    assert scans(lab, tmp_path / "a", [None, 600, 72], dpi=300) == [("300",), (None,), ("300",)]
    assert scans(lab, tmp_path / "b", [600], dpi=300, override="no") == [(None,)]
    assert scans(lab, tmp_path / "c", [300, 600], dpi=300) == [("300",), "override"]


def test_a_wrong_tag_is_corrected_and_the_finding_says_so(lab, tmp_path):
    corrected = ("300", "0.png says that it has 600 dpi; it was measured at 300 dpi, as the examiner stated.")
    assert scans(lab, tmp_path / "a", [600], dpi=300) == [corrected]
    assert scans(lab, tmp_path / "b", [600, None], dpi=300, override="yes") == [corrected, ("300",)]


def test_arranged_files_keep_their_order_and_their_own_columns(lab, tmp_path):
    arranged = Arranged(tmp_path / "a", {"1.png": {"dpi": "400"}, "0.png": {}})
    assert scans(lab, tmp_path / "a", [None, 600], arranged, dpi=300) == [("400",), ("300",)]


def test_names_that_windows_forbids_or_confuses_stay_as_they_were(lab, write):
    files = {"CON/aux.coin": "1", "Oak/a.coin": "2", "Oak/A.coin": "3", "oak/b?.coin": "4"}
    listed = "label,file\n" + "".join(f"{text},{name}\n" for name, text in files.items())
    intake = Intake(lab, load_kind("coin"), write("a.zip", zipped(files)), {})
    assert {each.item: (each.label, each.file.path.read_text()) for each in intake.items} == {
        f"a.zip/{name}": (name.partition("/")[0], text) for name, text in files.items()
    }
    intake = Intake(lab, load_kind("coin"), write("b.zip", zipped(files | {"list.csv": listed})), {})
    assert [(each.label, each.file.path.read_text()) for each in intake.items] == [(n, n) for n in "1234"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["CON", "con", "aux.csv", "a", "A", "..", "b. ", "c:\\d", "É", "é"]), min_size=1))
)
def test_names_on_disk_are_safe_distinct_and_shown_as_given(paths):
    names = ["/".join(parts) for parts in paths]
    on_disk = disk_names(names)
    assert list(map(shown_name, on_disk)) == names
    assert len({name.casefold() for name in on_disk}) == len(names)
    parts = [part for name in on_disk for part in name.split("/")]
    assert not any(re.search(r"(?i)^(con|aux)(\.|$)|[:\\]|[. ]$", part) for part in parts)


def test_a_typed_label_is_spelled_as_a_folder_s_or_a_table_s(lab, write):
    assert taken(lab, write("a.coin", "5"), label="Zoe\u0308\xa0M ") == [("a.coin", {"label": "Zoë M"})]
