import io

import fastexcel

from exemplar import Candidate, Finding
from exemplar.lab import wording
from exemplar.lab.cases.sheets import case_rows, finding_rows, to_xlsx

CANDIDATES = (Candidate("=1+1", 0.98), Candidate("B", 0.0))


def test_a_formula_stays_text_in_a_workbook():
    book = fastexcel.read_excel(io.BytesIO(to_xlsx(finding_rows([Finding("a", "match", "", CANDIDATES)]))).getvalue())
    assert book.load_sheet(0).to_polars()["candidate_1"][0] == "=1+1"


def test_details_and_probabilities_are_written_as_people_read_them():
    window = [{"opens": "2020-01-10", "closes": None, "lots": ["A", "B"]}, {"opens": "2022-01-10", "lots": ["C"]}]
    details = {"window": window, "intervals_m": [[1850.25, 1862.0], [1900, 1905]]}
    (row,) = finding_rows([Finding("a", "match", "", CANDIDATES, details)])
    assert row["window"] == "opens: 2020-01-10, lots: A, B; opens: 2022-01-10, lots: C"
    assert (row["intervals_m"], row["probability_2"]) == ("1850.25 to 1862; 1900 to 1905", "under 1%")


def test_a_comparison_has_a_row_for_each_page():
    pages = [{"item": f"a.pdf, page {n}", "page": n, "group": n} for n in (1, 2)]
    rows = finding_rows([Finding("a.pdf", "no match", "", details={"pages": pages})])
    assert [list(row.values())[:5] for row in rows] == [["a.pdf", *each.values(), "no match"] for each in pages]


def test_a_cases_rows_name_it_and_its_findings(filed):
    assert [(row["case"], row["finding"], row["candidate_1"]) for row in case_rows(filed)] == [("7/27", 1, "South")]


def test_no_probability_stands_beside_a_rejected_candidate():
    finding = Finding("a", "no match", "", CANDIDATES, headline="It is none of them")
    assert [row["Probability"] for row in wording.candidate_rows(finding)] == ["excluded"] * 2


def test_an_old_finding_that_was_backdated_does_not_read_as_a_plain_match():
    finding = Finding("a", "match", "", CANDIDATES, {"claimed_date": "2019-01-01", "dating": "predates"})
    assert (wording.headline(finding), finding.tone) == ("Match; claimed date: 2019-01-01; dating: predates", "open")
