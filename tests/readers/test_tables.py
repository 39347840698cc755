import datetime

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from exemplar.errors import InputError, UnstatedError
from exemplar.readers import grids
from exemplar.readers.dates import read_dates
from exemplar.readers.tables import read_table
from exemplar.records import File, Measurement

CLEAN = "label,date,step_1,angle_1\n한지,2020-09-19,1.33,179.4\n1E5,2021-03-01,1.6,132.5\n"


def table(folder, content, **stated):
    path = folder / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(File("table.csv", path), stated, is_header=lambda names: "label" in names)


def result(read):
    values, errors = read.numbers(["step_1", "angle_1"])
    assert not errors
    return values.tolist(), [row.columns for row in read.rows(Measurement(""), skip=["step_1", "angle_1"])]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, "utf-8") for label in ("É", "ÄÖ", "Größe", "µm")),
        ("ÄÖ", "utf-16"),
        ("Jatobá", "cp1252"),
        ("Doğan", "cp1254"),
        ("한솔", "cp949"),
        ("똠방각하 한솔제지", "cp949"),
    ],
)
@pytest.mark.parametrize("rows", [3, 300])
def test_labels_keep_their_letters_among_numbers(tmp_path, label, encoding, rows):
    labels = [f"{label}{row % 20}" for row in range(rows)]
    text = "label,step_1,angle_1\n" + "".join(f"{each},1.62,131.4\n" for each in labels)
    assert table(tmp_path, text.encode(encoding)).cells["label"].to_list() == labels


EXPECTED = (
    [[1.33, 179.4], [1.6, 132.5]],
    [{"label": "한지", "date": "2020-09-19"}, {"label": "1E5", "date": "2021-03-01"}],
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp949"),
        CLEAN.replace("\n", "\r"),
        "Readings, March\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        CLEAN.replace("label,date,step_1,angle_1", "Lot, Production date, Step 1, ANGLE 1"),
        CLEAN.replace("2020-09-19", '"Sep 19th, 2020"'),
        CLEAN.replace("2020-09-19", "19/09/2020").replace("2021-03-01", "01/03/2021"),
        CLEAN.replace("2020-09-19", "2020년 9월 19일").replace("2021-03-01", "44256"),
        CLEAN.replace("1.33", "1.33 mm").replace("179.4", "179.4°"),
        CLEAN.replace("angle_1\n", "angle_1\n,,(mm),(deg)\n") + "Total,,2.93,311.9\n",
    ],
)
def test_untidy_tables_give_the_clean_result(tmp_path, content):
    assert result(table(tmp_path, content)) == EXPECTED


def test_workbook_with_a_cover_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Cover").write(0, 0, "Our readings")
        sheet = book.add_worksheet("Data")
        sheet.write_row(2, 1, ["label", "date", "step_1", "angle_1"])
        sheet.write_row(3, 1, ["한지", datetime.date(2020, 9, 19), 1.33, 179.4])
        sheet.write_row(4, 1, ["1E5", datetime.date(2021, 3, 1), 1.6, 132.5])
    read = table(tmp_path, (tmp_path / "book.xlsx").read_bytes())
    assert result(read) == EXPECTED
    assert read.lines == [4, 5]


def test_an_ambiguous_date_is_asked_about(tmp_path):
    content = "label,date\na,03/04/2021\n"
    with pytest.raises(UnstatedError, match=r"row 2.*3 April 2021 or 4 March 2021"):
        table(tmp_path, content).rows(Measurement(""))
    assert table(tmp_path, content, date_order="month-first").rows(Measurement(""))[0].columns["date"] == "2021-03-04"


def test_a_column_of_mixed_orders_is_refused():
    with pytest.raises(InputError, match="mixes"):
        read_dates(["13/04/2021", "04/13/2021", "03/04/2021"])


@pytest.mark.parametrize("cell", ["March 2021", "2021", "31/02/2021", "soon", "2021-13-01"])
def test_part_of_a_date_is_no_date(cell):
    assert read_dates([cell]) == {cell: None}


def test_thousands_or_decimals(tmp_path):
    with pytest.raises(UnstatedError, match="2,450"):
        table(tmp_path, "label;x\na;2,450\n").numbers(["x"])
    assert table(tmp_path, "label;x\na;2,450\nb;1,5\nc;1.200\n").numbers(["x"])[0].ravel().tolist() == [2.45, 1.5, 1200]
    assert table(tmp_path, 'label,x\na,"2,450"\nb,1.5\n').numbers(["x"])[0].ravel().tolist() == [2450, 1.5]


def test_faults_name_their_row(tmp_path):
    values, errors = table(tmp_path, "Title\n\nlabel,x\na,1\n\nb,torn\nc,inf\nd,NA\n").numbers(["x"])
    assert [str(error) for error in errors.values()] == [
        "table.csv, row 6: 'torn' under x is not a number",
        "table.csv, row 7: 'inf' under x is not a number",
    ]
    assert np.isnan(values[1:]).all()
    with pytest.raises(InputError, match="row 3: the row has more cells"):
        table(tmp_path, "label,x\na,1.5\nb,1,5\nc,2\n")


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="at most 2 rows"):
        table(tmp_path, CLEAN)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(alphabet="0123456789,;.-/\"\t\n\r e#'=é", max_size=60) | st.binary(max_size=40).map(repr))
def test_any_text_is_read_or_refused(tmp_path_factory, body):
    try:
        read = table(tmp_path_factory.getbasetemp(), "label,date,dpi,genuine\n" + body)
        assert len(read.rows(Measurement(""))) == len(read.lines) > 0
    except InputError as error:
        assert error.file == "table.csv"


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("Neë Fômä-Fuçtîlü", "utf-8"),
        ("钵摧戒廉钵", "utf-8"),
        ("Pau-ferro ação", "cp1252"),
        ("한지 A", "cp949"),
        ("A 90°", "cp949"),
        ("Müller", "utf-16-be"),
    ],
)
def test_a_short_table_keeps_its_letters(tmp_path, label, encoding):
    assert table(tmp_path, f"label,x\n{label},1\n".encode(encoding)).cells["label"][0] == label


def test_unseen_characters_and_placeholders_make_no_label(tmp_path):
    read = table(tmp_path, "label,specimen\nRed\xa0elm\u200b,-\nNA,N/A\nn/a,1\n")
    assert read.cells.rows() == [("Red elm", None), ("NA", None), (None, "1")]


def test_numbers_cut_in_two_in_every_row_are_refused(tmp_path):
    with pytest.raises(InputError, match="more cells"):
        table(tmp_path, "label,x\na,1,5\nb,2,25\n")
