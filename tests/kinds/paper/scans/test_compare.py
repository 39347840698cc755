from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.paper.marks import to_points
from exemplar.kinds.paper.scans.compare import compare, compare_exhibits, name_pages
from exemplar.kinds.paper.scans.measure import measure
from exemplar.kinds.paper.scans.simulate import write_document
from exemplar.readers.images import image_pages
from exemplar.records import File, Measurement

A = to_points([1.32, 1.60, 1.78, 1.09, 1.22], [0, 133, 54, 96, 87])
B = to_points([1.32, 1.67, 1.70, 1.14, 1.29], [0, 129, 49, 89, 100])  # shares only the strongest


def page(points, *, unsure=(), faintest=0.1):
    features = {
        "points": np.reshape(points, (-1, 2)),
        "strength": np.full(len(points), 0.4),
        "sigma": np.full(len(points), 0.0003),
        "unsure": np.reshape(unsure, (-1, 2)),
        "band": np.array([1 / 3.5, 1 / 0.3]),
        "faintest": np.full(12, faintest),
    }
    return Measurement("page", features=features)


def groups(pages):
    return [row["group"] for row in compare(pages).details["pages"]]


def measured(path):
    given = Measurement(path.name, {"file": File(path.name, path)})
    return [replace(each, features=measure(each)) for each in image_pages(given)]


@pytest.mark.parametrize("seed", range(10))
def test_groups_hold_at_any_turn_face_stretch_and_order(seed):
    random = np.random.default_rng(seed)

    def laid_anyhow(points):
        waves = (points * [random.choice([-1, 1]) * random.uniform(0.996, 1.004), 1]) @ [1, 1j]
        waves = random.permutation(waves) * np.exp(2j * np.pi * random.random())
        return page(np.column_stack([waves.real, waves.imag]) + random.normal(0, 0.0003, points.shape))

    odd = random.integers(6)
    assert groups([laid_anyhow(B if each == odd else A) for each in range(6)]) == [1 + (n == odd) for n in range(6)]


def test_the_verdict_names_the_odd_page():
    finding = compare([page(B), page(A), page(A)])
    assert (finding.verdict, finding.reason) == ("no match", "Page 1 is on different paper from pages 2 and 3.")
    assert compare([page(A), page(A)]).verdict == "match"
    assert compare([page(A)]).verdict == "inconclusive"


def test_a_mark_that_all_papers_share_joins_none():
    assert groups([page(A), page(A[:1]), page(B)]) == [1, None, 2]
    assert compare([page(A), page(A[:1])]).verdict == "inconclusive"
    assert compare([page(A[:1]), page(A[:1])]).verdict == "inconclusive"


def test_missed_marks_split_no_paper():
    assert groups([page(A), page(A[:4]), page(A[[0, 1, 2, 4]]), page(A[:2]), page(B)]) == [1, 1, 1, 1, 2]
    lacking_fourth = page(A[[0, 1, 2, 4]])
    assert groups([page(A[:4]), lacking_fourth]) == [1, 2]
    assert groups([page(A[:4], unsure=A[4]), lacking_fourth]) == [1, 1]
    assert groups([page(A[:4], faintest=0.5), lacking_fourth]) == [1, 1]


def test_a_stray_mark_splits_no_paper():
    strays = [page([*A, stray]) for stray in ([0.3, 1.5], [1.9, 0.2])]
    assert groups([*strays, page(A), page(A)]) == [1, 1, 1, 1]


def test_pages_that_say_nothing_are_set_apart():
    pages = [page(A), Measurement("torn", columns={"error": "the image is cut short"}), page([]), page(A)]
    finding = compare(pages)
    assert (finding.verdict, groups(pages)) == ("inconclusive", [1, None, None, 1])
    assert "cut short" in finding.statements[0]
    assert compare_exhibits(pages[1:3], compare(pages[1:3])) == []


def test_a_long_document_keeps_its_odd_page_in_a_small_heat_map():
    pages = [page(B if number == 140 else A) for number in range(1, 151)]
    (cells,) = compare_exhibits(pages, compare(pages))[0].body.to_dict()["datasets"].values()
    assert len(cells) < 5000
    assert {cell["share"] for cell in cells if cell["page"] == 140} == {0.2, 1}


def test_pages_are_named_in_runs():
    assert name_pages([0, 1, 3, 4, 5, 8]) == "pages 1, 2, 4 to 6 and 9"


def test_a_swapped_page_is_found_and_shown(tmp_path):
    write_document(tmp_path / "contract.pdf", [A, B, A], seed=0)
    pages = measured(tmp_path / "contract.pdf")
    assert groups(pages) == [1, 2, 1]
    _, beside, table = compare_exhibits(pages, compare(pages))
    assert beside.title == "Page 2 beside the rest"
    assert table.body["On the other page"].to_list() == ["agrees", *["not found"] * 4] * 2


def test_the_shared_contract(shared):
    assert groups(measured(shared / "paper" / "contract.pdf")) == [1, 1, 2, 1]
