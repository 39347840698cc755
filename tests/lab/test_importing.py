import errno
import shutil
import subprocess
import sys
import threading

import pytest

import exemplar
from exemplar.errors import ExemplarError, InputError, UnstatedError


def state(lab):
    return [(each.name, each.revision, each.measurements) for each in lab.collections()], exemplar.check(lab)


def test_a_new_home_has_the_real_readings(lab):
    assert state(lab) == ([("lee2025", 1, 12)], [])


def test_the_same_readings_are_added_once_however_they_are_saved(lots, lots_table, write):
    heading, *rows = lots_table.read_text().replace(",", ";").replace(".", ",").splitlines()
    again = exemplar.add(lots, "LOTS", write("other.csv", "\n".join([heading, *reversed(rows)]).encode("utf-16")))
    assert exemplar.add(lots, "lots", lots_table, columns={"max_step_mm": "3,50"}).added == 0
    assert (again.added, again.duplicates, lots.collection("lots").revision) == (0, 12, 1)


def test_repeated_rows_are_named(lab, lots_table, write):
    text = lots_table.read_text()
    done = exemplar.add(lab, "x", write("twice.csv", text + text.splitlines()[1]), kind="paper")
    assert (done.added, done.duplicates) == (12, 1)
    assert "twice.csv, row 14" in done.notes[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("D,2023-01-01,d,-1.5,1.6,1.1,10,20,30", r"row 3: .*-1\.5"),
        ("D,2023-01-01,d,torn,1.6,1.1,10,20,30", "row 3: 'torn' under step_1 is not a number"),
        (",2023-01-01,d,1.5,1.6,1.1,10,20,30", "row 3: it has no label"),
        ("A,2023-01-01,d,1.5,1.6,1.1,10,20,30", "row 3: A already has the date 2020-01-10"),
        ("D,March,d,1.5,1.6,1.1,10,20,30", "row 3: 'March' under date"),
        ("D,2023-01-01,e,1.4,1.6,1.1,10,20,30", "row 3: .*already labelled E"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(lots, lots_table, write, row, cause):
    before, heading = state(lots), lots_table.read_text().splitlines()[0]
    with pytest.raises(InputError, match=cause):
        exemplar.add(lots, "lots", write("bad.csv", f"{heading}\nE,2023-02-02,e,1.4,1.6,1.1,10,20,30\n{row}\n"))
    assert state(lots) == before


def test_labels_that_differ_in_case_are_asked_about(lots, write):
    table = write("case.csv", "label,step_1,angle_1\na,1.5,130\n")
    with pytest.raises(UnstatedError, match="letter case"):
        exemplar.add(lots, "lots", table)
    exemplar.add(lots, "lots", table, columns={"label_case": "same"})
    assert lots.collection("lots").sources == 3


def test_a_kill_in_mid_transaction_leaves_the_collection_as_it_was(lots, write):
    before = state(lots)
    script = (
        "import os, sys, exemplar; from exemplar.store import points;"
        "points.index = lambda *a, **k: os.kill(os.getpid(), 9);"
        "exemplar.add(exemplar.Lab(), 'lots', sys.argv[1])"
    )
    table = write("new.csv", "label,step_1,angle_1\nZ,1.5,10\n")
    assert subprocess.run([sys.executable, "-c", script, table], check=False).returncode == -9
    assert state(lots) == before
    assert exemplar.add(lots, "lots", table).added == 1


def test_a_full_disk_gives_a_clear_error_and_a_sound_store(lots, write, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = state(lots)
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(ExemplarError, match="No space left"):
        exemplar.add(lots, "lots", write("new.csv", "label,step_1,angle_1\nZ,1.5,10\n"))
    assert state(lots) == before


def test_threads_and_a_command_add_at_once_and_nothing_is_lost(lots, write):
    tables = [write(f"{n}.csv", f"label,step_1,angle_1\nZ{n},1.5,{n}\n") for n in range(6)]
    process = subprocess.Popen([sys.executable, "-m", "exemplar", "add", "lots", tables[0]])
    threads = [threading.Thread(target=exemplar.add, args=(exemplar.Lab(), "lots", each)) for each in tables[1:]]
    for thread in threads:
        thread.start()
    while process.poll() is None:
        assert exemplar.lookup(lots, "lots", step=1.7, angle=126).rows[0]["label"] == "B"
    for thread in threads:
        thread.join()
    assert state(lots) == ([("lee2025", 1, 12), ("lots", 7, 18)], [])


def test_the_preview_says_how_columns_were_understood_and_stores_nothing(lab, write):
    table = write("t.csv", 'Lot;Production date;Weight;Step 1;Angle 1\nA;"Sep 19th, 2020";80;1,5;130\n')
    preview = exemplar.preview_import(lab, "new", table, kind="paper")
    assert [tuple(row.values()) for row in preview.columns] == [
        ("Lot", "The lot that it is from", "A"),
        ("Production date", "Production date of the lot", "2020-09-19"),
        ("Weight", "A note", "80"),
        ("Step 1 … Angle 1 (2 columns)", "Measured values", ""),
    ]
    assert len(lab.collections()) == 1
