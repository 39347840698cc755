from PIL import Image

import exemplar


def understood(preview):
    return {row["Heading"]: (row["Understood as"], row["First value"]) for row in preview.columns}


def test_a_depth_is_not_called_a_note(lab, write, tmp_path):
    Image.new("L", (200, 200)).save(tmp_path / "a.png")
    table = write("t.csv", "file,depth_ft\na.png,8000\n")
    columns = understood(exemplar.preview_import(lab, "new", table, kind="rock"))
    assert columns["depth_ft"] == ("Depth in feet", "8000")
    assert columns["file"] == ("The measurement's file", "a.png")
    table = write("u.csv", "file,from_m,to_m\na.png,2450,2455\n")
    columns = understood(exemplar.preview_import(lab, "new", table, kind="rock"))
    assert columns["to_m"] == ("Base of the interval in metres", "2455")


def test_a_table_of_values_is_shown_beside_a_list_of_scans(lab, write, tmp_path):
    write("in/a.csv", "file,label,dpi\na.png,A,300\n")
    write("in/b.csv", "label,step_1,angle_1\nB,1.5,130\n")
    Image.new("L", (200, 200)).save(tmp_path / "in" / "a.png")
    columns = understood(exemplar.preview_import(lab, "new", tmp_path / "in", kind="paper"))
    assert columns["step_1 … angle_1 (2 columns)"] == ("Measured values", "")
