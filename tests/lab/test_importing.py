import errno
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

import exemplar
from exemplar.errors import ExemplarError, InputError, UnstatedError
from exemplar.lab.library.importing import arrivals
from exemplar.lab.references import StoredReferences
from exemplar.store import bulk, staging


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


def test_a_table_may_only_add_details_of_sources(lab, write):
    exemplar.add(lab, "x", write("a.csv", "label,step_1,angle_1\nA,1.5,130\nB,1.7,126\n"), kind="paper")
    details = write("b.csv", "Lot;Production date\nA;19/09/2020\n")
    assert exemplar.preview_import(lab, "x", details).changes
    done = exemplar.add(lab, "x", details)
    assert (done.added, done.described, done.notes) == (0, 1, ("Details added to an existing lot: 1 (A).",))
    assert StoredReferences(lab, lab.collection("x")).sources["A"].columns == {"date": "2020-09-19"}
    assert not exemplar.preview_import(lab, "x", details).changes
    for row, cause in (
        ("C,2020-01-01", "no lot 'C'"),
        ("A,2021-01-01", "already has the date"),
        ("b,2020-01-01", "letter case"),
    ):
        with pytest.raises(InputError, match=f"row 2: .*{cause}"):
            exemplar.add(lab, "x", write("c.csv", f"label,date\n{row}\n"))


def test_the_collection_remembers_an_encoding(lab, write):
    def table(label):
        return write(f"{ord(label[0])}.csv", f"label,step_1,angle_1\n{label},1.5,{ord(label[0])}\n".encode("cp949"))

    with pytest.raises(UnstatedError) as asked:
        exemplar.add(lab, "x", table("A급"), kind="paper")
    exemplar.add(
        lab,
        "x",
        table("A급"),
        kind="paper",
        columns={"encoding": next(each for each in asked.value.choices if "A급" in each)},
    )
    exemplar.add(lab, "x", table("B급"))
    assert [each.columns for each in StoredReferences(lab, lab.collection("x")).select()] == [
        {"label": "A급"},
        {"label": "B급"},
    ]


def test_values_that_cannot_be_the_remembered_quantity_are_asked_about(lab, write):
    def table(name, *values):
        return write(name, "label,400,410,420,430,440\nA," + ",".join(map(str, values)))

    units = {"x_unit": "nm", "quantity": "absorbance"}
    exemplar.add(lab, "x", table("a.csv", 0.1, 0.2, 0.4, 0.2, 0.1), kind="spectrum", columns=units)
    assert "quantity absorbance" in exemplar.add(lab, "x", table("b.csv", 0.1, 0.3, 0.4, 0.2, 0.1)).notes[0]
    with pytest.raises(UnstatedError, match="unlike the collection's absorbance") as asked:
        exemplar.add(lab, "x", table("c.csv", 79, 63, 40, 63, 79))
    assert asked.value.column == "quantity"


def test_a_long_import_stores_what_a_short_one_does(lab, write, monkeypatch):
    """With copies, repeats and a respelled label across batches, and a bad last row."""
    rng = np.random.default_rng(0)
    rows = [f"{'Aa'[n % 2]},s{n},{rng.integers(10, 25) / 10},{rng.integers(3) * 40},2.5,{n % 2}\n" for n in range(60)]
    text = "label,specimen,step_1,angle_1,step_2,angle_2\n" + "".join(rows + rows[:5])

    def stored(name):
        done = exemplar.add(lab, name, write("t.csv", text), kind="paper", columns={"label_case": "same"})
        found = StoredReferences(lab, collection := lab.collection(name)).select()
        with lab.database.connect() as connection:
            indexed = "SELECT measurement, label, rank, x, y FROM points WHERE collection = ? ORDER BY ALL"
            points = connection.execute(indexed, [collection.id]).fetchall()
        assert points == [(e.id, "A", n + 1, *xy) for e in found for n, xy in enumerate(e.features["points"].tolist())]
        return done.added, done.duplicates, done.notes, [(each.id, each.columns) for each in found], points

    for module, name in ((arrivals, "BATCH"), (bulk, "CHUNK_BYTES"), (bulk, "FRUGAL_FROM"), (staging, "BAND_POINTS")):
        monkeypatch.setattr(module, name, 7)
    long, before = stored("long"), state(lab)
    with pytest.raises(InputError, match="row 67"):
        exemplar.add(lab, "bad", write("u.csv", text + "A,z,torn,1,1,1"), kind="paper")
    assert state(lab) == before and before[1] == []
    monkeypatch.undo()
    assert long == stored("short") and long[:2] == (60, 5)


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
