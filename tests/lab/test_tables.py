"""The lab's listing table, through the spectra of simulated timbers."""

import numpy as np
import pytest

import exemplar
from exemplar.errors import InputError, NotAllowedError
from exemplar.lab.home import Lab, User

HEADINGS = "taxon,appendix,source,date\n"
SPECIES = ("Una prima", "Una secunda", "Altera sola")
BANDS = np.arange(400, 1000, 20)


def row(number, seed):
    values = 0.5 + 0.2 * np.sin(BANDS / (60 + 25 * number)) + np.random.default_rng([number, seed]).normal(0, 0.004, 30)
    return "nm,reflectance," + ",".join(f"{each:.5f}" for each in values) + "\n"


@pytest.fixture
def examine(lab, write):
    headings = "x_unit,quantity," + ",".join(map(str, BANDS)) + "\n"
    rows = (f"{name},{seed},{row(number, seed)}" for number, name in enumerate(SPECIES) for seed in range(5))
    exemplar.add(lab, "timbers", write("references.csv", "label,specimen," + headings + "".join(rows)), kind="spectrum")
    plank = write("plank.csv", headings + row(2, 9))
    return lambda: exemplar.identify(lab, "timbers", plank)


def test_a_saved_finding_keeps_the_edition_that_it_cited(lab, write, examine):
    assert "listing" not in examine()[0].details
    exemplar.import_table(lab, "listing", write("2023.csv", HEADINGS + "Altera rara,II,Circular 1,2023-01-31\n"))
    first = examine()
    assert first[0].shortlist == ("Altera sola",)
    assert (first[0].details["listing"]["shortlist"], first[0].details["listing"]["date"]) == ("none", "2023-01-31")
    assert first[0].provenance["settings"]["listing"]["sha256"] == first[0].details["listing"]["sha256"]
    exemplar.save_to_case(lab, "1", first)

    exemplar.import_table(lab, "listing", write("2025.csv", HEADINGS + "Altera spp.,II,Circular 2,2025-01-31\n"))
    assert examine()[0].details["listing"]["shortlist"] == "all"
    assert exemplar.reproduce(lab, "1", 1).differences == ()
    assert exemplar.reproduce(lab, "1", 1, today=True).finding.details["listing"]["shortlist"] == "all"
    exemplar.withdraw_table(lab, "listing")
    assert "listing" not in examine()[0].details
    assert exemplar.check(lab) == []


def test_a_bad_table_or_an_examiner_changes_nothing(lab, write):
    good = write("good.csv", HEADINGS + "Una,II,Circular 1,2023-01-31\n")
    exemplar.import_table(lab, "listing", good)
    with pytest.raises(InputError, match="no date"):
        exemplar.import_table(lab, "listing", write("bad.csv", HEADINGS + "Una,II,Circular 2,\n"))
    with pytest.raises(NotAllowedError):
        exemplar.import_table(Lab(lab.home, User("someone", "examiner")), "listing", good)
    assert "Circular 1" in exemplar.show_table(lab, "listing").caption
