import datetime
import os
from unittest import mock

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.tables import delimited, grids, read_blocks, read_table
from exemplar.readers.tables.dates import read_dates
from exemplar.records import File, Measurement

CLEAN = "label,date,step_1,angle_1\n한지,2020-09-19,1.33,179.4\n1E5,2021-03-01,1.6,132.5\n"


def table(folder, content, **stated):
    path = folder / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(File("table.csv", path), stated, is_header=lambda names: "label" in names)


def result(read):
    values, errors = read.numbers(["step_1", "angle_1"], unit="mm|°")
    assert not errors
    return values.tolist(), [row.columns for row in read.rows(Measurement(""), skip=["step_1", "angle_1"])]


def labelled(folder, labels, encoding, /, **stated):
    content = ("label,x\n" + "".join(f"{label},1.62\n" for label in labels)).encode(encoding)
    return table(folder, content, **stated).cells["label"].to_list()


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, "utf-8") for label in ("É", "ÄÖ", "Größe", "µm", "Neë Fômä-Fuçtîlü", "钵摧戒廉钵")),
        ("ÄÖ", "utf-16"),
        ("Müller", "utf-16-be"),
        *((label, "cp1252") for label in ("Jatobá", "Þórður", "Chêne Hêtre", "Pau-ferro ação", "A 90°")),
        *((label, "cp949") for label in ("한솔", "한지 A", "똠방각하 한솔제지")),
        ("Иванов", "cp1251"),
    ],
)
@pytest.mark.parametrize("rows", [1, 300])
def test_labels_keep_their_letters_among_numbers(tmp_path, label, encoding, rows):
    labels = [f"{label}{row % 20}" for row in range(rows)]
    assert labelled(tmp_path, labels, encoding) == labels


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("A급", "cp949"),
        ("A 90°", "cp949"),
        ("Doğan", "cp1254"),
        ("Åå", "cp1252"),
        ("Nuñez", "cp1252"),
        ("杉", "cp932"),
        ("Michał", "cp1250"),
    ],
)
def test_a_label_in_doubt_is_asked_about_with_its_readings(tmp_path, label, encoding):
    with pytest.raises(UnstatedError) as asked:
        labelled(tmp_path, [label], encoding)
    (answer,) = [each for each in asked.value.choices if each.partition(": ")[2] in label]
    assert asked.value.column == "encoding"
    assert labelled(tmp_path, [label], encoding, encoding=answer) == [label]


def test_a_title_in_doubt_needs_no_question_and_two_encodings_are_refused(tmp_path):
    assert table(tmp_path, "Doğan\nlabel,x\nA,1\n".encode("cp1254")).cells.rows() == [("A", "1")]
    with pytest.raises(InputError, match="'Müller' is in UTF-8"):
        table(tmp_path, "label,x\nMüller,1\n".encode() + "Müller,1\nBjörk,2\nGröße,3\n".encode("cp1252"))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from(",;\t"))
def test_blocks_give_what_the_whole_table_gives(tmp_path_factory, seed, separator):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "long"
    notes = ["plain", '"two\nlines"', '"a ""b"", c"', ""]
    rows = [[f"L{n}", "03/04/2021", f'"{n + 1},250"', rng.choice(notes)] for n in range(99)]
    rows[0][2], rows[rng.integers(99)][1] = '"1,5"', "13/04/2021"  # each settles its column
    path.write_text("\n".join(map(separator.join, [["label", "date", "x", "note"], *rows, ["Total", "", "9"]])))
    found = []
    for size in (1000, int(rng.integers(22, 30))):
        os.utime(path, ns=(seed, seed + size))  # tables are cached by their time and size
        with mock.patch.multiple(delimited, BLOCK_ROWS=size, FEWEST_ROWS=size):
            blocks = list(read_blocks(File("long", path), {}, is_header=lambda names: "label" in names))
            found.append(
                [
                    (row, x)
                    for each in blocks
                    for row, [x] in zip(each.rows(Measurement("")), each.numbers(["x"])[0], strict=True)
                ]
            )
    assert len(blocks) > 2 and found[0] == found[1] and len(found[0]) == 99
    assert (found[1][3][1], {row.columns["date"][:7] for row, _ in found[1]}) == (4.25, {"2021-04"})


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
        CLEAN + "Exported on 3 March\n",
        CLEAN + "\0" * 50,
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
        read = table(tmp_path_factory.getbasetemp(), "label,date,dpi,note\n" + body)
        assert len(read.rows(Measurement(""))) == len(read.lines) > 0
    except InputError as error:
        assert error.file == "table.csv"


def test_unseen_characters_and_placeholders_make_no_label(tmp_path):
    read = table(tmp_path, "label,specimen\nRed\xa0elm\u200b,-\nNA,N/A\nn/a,1\n")
    assert read.cells.rows() == [("Red elm", None), ("NA", None), (None, "1")]


def test_numbers_cut_in_two_in_every_row_are_refused(tmp_path):
    with pytest.raises(InputError, match="more cells"):
        table(tmp_path, "label,x\na,1,5\nb,2,25\n")
