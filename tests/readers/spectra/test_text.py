import numpy as np
import pytest
import xlsxwriter

from exemplar.errors import InputError
from exemplar.readers.spectra.curves import ascending
from exemplar.readers.spectra.files import read_curves
from exemplar.records import File, Measurement

X = 400.5 + 10 * np.arange(12)
Y = np.random.default_rng(0).random((6, 12)).round(4)
LABELS = ["oak", "oak", "1E5", "ash", "ash", "elm"]
ROWS = [["label", *X], *([label, *y] for label, y in zip(LABELS, Y, strict=True))]
COLUMNS = np.column_stack([X, Y.T]).tolist()


def read(tmp_path, rows, separator=",", point="."):
    path = tmp_path / "spectra"
    if separator == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    else:
        path.write_text("\n".join(separator.join(str(cell).replace(".", point) for cell in row) for row in rows))
    return list(read_curves(Measurement("spectra", {"file": File("spectra", path)})))


@pytest.mark.parametrize(("separator", "point"), [(",", "."), (";", ","), ("\t", "."), ("xlsx", ".")])
@pytest.mark.parametrize(
    ("rows", "labelled"),
    [
        (ROWS, True),
        ([["A survey"], *ROWS], True),
        ([[row[0], *row[:0:-1]] for row in ROWS], True),
        ([["Species", *(f"{x} nm" for x in X)], *ROWS[1:]], True),
        ([row[1:] for row in ROWS], False),
        (COLUMNS, False),
        ([[*LABELS, "nm", "Remarks"], *([*row[1:], row[0], "checked"] for row in COLUMNS)], True),
        (COLUMNS[::-1], False),
        ([["label", *LABELS], *COLUMNS], True),
        ([["Operator: A"], ["Wavelength (nm)", *LABELS], *COLUMNS, ["End of data"]], True),
        ([["wavelength", 101, 102, 103, 104, 105, 106], *COLUMNS], None),
        ([["pixel", "nm", *LABELS], *([index, *row] for index, row in enumerate(COLUMNS))], True),
    ],
)
def test_every_layout_gives_the_same_spectra(tmp_path, rows, labelled, separator, point):
    found = read(tmp_path, rows, separator, point)
    assert np.array([ascending(curve.x, curve.y) for _, curve in found]) == pytest.approx(np.array([(X, y) for y in Y]))
    assert len({each.part for each, _ in found}) == len(Y)
    if labelled is not None:
        assert [each.label for each, _ in found] == (LABELS if labelled else [""] * len(Y))


@pytest.mark.parametrize(
    ("head", "stated"),
    [
        ([["Wavenumber", "%T"]], {"x_unit": "cm-1", "quantity": "transmittance"}),
        ([["Wavelength (µm)", "Abs"]], {"x_unit": "um", "quantity": "absorbance"}),
        (
            [["XUNITS", "NANOMETERS"], ["YUNITS", "REFLECTANCE"], ["XYDATA"]],
            {"x_unit": "nm", "quantity": "reflectance"},
        ),
        ([["Wavelength", "Value"]], {}),
        ([["Slit width", "2 nm"], ["Lamp", "reflector"]], {}),
    ],
)
def test_units_are_taken_only_where_the_file_states_them(tmp_path, head, stated):
    [(measurement, _)] = read(tmp_path, head + [row[:2] for row in COLUMNS])
    assert measurement.columns == stated


def test_headings_may_group_their_thousands(tmp_path):
    [(_, curve)] = read(tmp_path, [["label", "980.5", "990.5", "1 000.5", "1 010.5", "1 020.5"], ["oak", *Y[0, :5]]])
    assert list(curve.x) == [980.5, 990.5, 1000.5, 1010.5, 1020.5]


def test_a_bad_cell_spoils_only_its_own_spectrum(tmp_path):
    found = read(tmp_path, [*ROWS[:2], [*ROWS[2][:-1], "high"], *ROWS[3:]])
    assert [str(each) for each in found if isinstance(each, InputError)] == [
        "spectra, row 3: 'high' under 510.5 is not a number"
    ]
    assert len(found) == len(Y)


def test_a_bad_wavelength_does_not_cut_a_spectrum_short(tmp_path):
    with pytest.raises(InputError, match="row 7"):
        read(tmp_path, [*COLUMNS[:6], ["4x0", *COLUMNS[6][1:]], *COLUMNS[7:]])


def test_a_table_of_something_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither rise nor fall"):
        read(tmp_path, [["height", "weight"], *Y.reshape(-1, 2)])


@pytest.mark.parametrize(
    "text",
    [
        "nm;R\n980;0,1\n990;0,3\n1.000;0,2\n1.010;0,5\n1.020;0,4",
        "nm;R\n980;0,1\n990;0,3\n1\xa0000;0,2\n1\xa0010;0,5\n1\xa0020;0,4",
        "label;980;990;1.000;1.010;1.020\noak;0,1;0,3;0,2;0,5;0,4",
        "Wavelength (nm) Reflectance (%)\n980 0.1\n990 0.3\n1000 0.2\n1010 0.5\n1020 0.4",
        "nm,Dark,Reflectance,SD\n980,7,0.1,1\n990,9,0.3,2\n1000,8,0.2,1\n1010,7,0.5,3\n1020,9,0.4,1",
    ],
)
def test_untidy_text_gives_the_one_spectrum(write, text):
    [(_, curve)] = read_curves(Measurement("a", {"file": File("a", write("a", text))}))
    assert (list(curve.x), list(curve.y)) == ([980, 990, 1000, 1010, 1020], [0.1, 0.3, 0.2, 0.5, 0.4])


def test_commas_for_both_cells_and_decimals_are_refused(tmp_path):
    with pytest.raises(InputError, match="both cells and decimals"):
        read(tmp_path, [row[:2] for row in COLUMNS], ",", ",")
