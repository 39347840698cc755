"""A home of Exemplar 0.2 whose files are no longer read as they were; see homes/make.py."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import exemplar
from exemplar.lab.references import StoredReferences
from exemplar.readers.images import load_levels
from exemplar.store import features


@pytest.fixture
def lab(home):
    with zipfile.ZipFile(Path(__file__).with_name("homes") / "misread.zip") as kept:
        kept.extractall(home)
    return exemplar.Lab(home)


def stored(lab, name):
    return StoredReferences(lab, lab.collection(name))


@pytest.mark.parametrize(("name", "count", "doubted"), [("spectra", 9, [7]), ("pixels", 3, [1, 2, 3])])
def test_every_spectrum_has_the_values_that_it_was_stored_with(lab, name, count, doubted):
    references = stored(lab, name)
    with lab.database.connect() as connection:
        before = features.unpack(features.fetch(connection, "Spectrum 1", [each.content for each in references.listed]))
    found = references.select()
    assert len(found) == len(before) == count
    for each in found:
        for axis in "xy":
            np.testing.assert_allclose(each.features[axis], before[each.content][axis])
    assert [each.id for each in references.doubts if each.kept] == doubted


def test_a_finding_on_a_cube_without_a_byte_order_runs_again(lab):
    flags = [flag for flag in exemplar.review(lab, "spectra").flags if "earlier release" in flag.reason]
    assert [flag.ids for flag in flags] == [(7,)]
    again = exemplar.reproduce(lab, "1", 1).finding
    assert again.provenance["measurements"][0]["columns"]["byte_order"] == "big-endian"
    assert any("earlier release read them" in each and "reference 7, of Ipê" in each for each in again.statements)


def test_a_scan_in_doubt_is_left_out_and_said_to_be_until_it_is_mended(lab, tmp_path):
    (sheet := tmp_path / "sheet.jpg").write_bytes(stored(lab, "scans").listed[0].file.path.read_bytes())

    def said():
        (finding,) = exemplar.identify(lab, "scans", sheet).findings
        return [each for each in finding.statements if each.startswith("Left out")]

    assert "reference 2, of doubtful" in said()[0]
    assert said()  # also from the stored model
    assert "untestable claim" in exemplar.verify(lab, "scans", sheet, label="doubtful").findings[0].checks
    (flag,) = (flag for flag in exemplar.review(lab, "scans").flags if "left out" in flag.reason)
    assert flag.ids == (2,)
    assert "two resolutions" in flag.reason

    exemplar.unpack(
        other := exemplar.Lab(tmp_path / "other"), exemplar.pack_collection(lab, "scans", tmp_path / "a.zip")
    )
    assert other.collection("scans").measurements == 1
    assert "reference 2, of doubtful" in other.collection("scans").note

    exemplar.edit(lab, "scans", {2: {"dpi": "300"}})
    assert not said()
    assert len(stored(lab, "scans").select()) == 2


def test_pages_keep_their_numbers_after_a_thumbnail(lab):
    assert {each.part: load_levels(each).pixels.shape[1] for each in stored(lab, "pages").select()} == {2: 400, 3: 500}


def test_an_export_with_columns_that_are_no_results_is_read_back_whole(lab, tmp_path):
    exemplar.export(lab, "spectra", tmp_path / "out")
    columns = {"byte_order": "big-endian"}
    assert exemplar.add(lab, "again", tmp_path / "out", kind="spectrum", columns=columns).added == 9
