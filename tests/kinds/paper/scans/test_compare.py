from dataclasses import replace

import numpy as np
import pytest

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_sensed
from exemplar.kinds.paper.marks import to_points
from exemplar.kinds.paper.scans.compare import compare, compare_exhibits, name_pages
from exemplar.kinds.paper.scans.measure import measure
from exemplar.kinds.paper.scans.simulate import lattice_marks, write_document
from exemplar.readers.images import image_pages
from exemplar.records import File, Measurement

A = to_points([1.32, 1.60, 1.78, 1.09, 1.22], [0, 133, 54, 96, 87])
B = to_points([1.32, 1.67, 1.70, 1.14, 1.29], [0, 129, 49, 89, 100])  # shares only the strongest


def page(points, *, unsure=(), faintest=0.1, ratio=200, reflected=False, item="page", **columns):
    features = {
        "points": np.reshape(points, (-1, 2)),
        "strength": np.full(len(points), 0.4),
        "sigma": np.full(len(points), 0.0003),
        "unsure": np.reshape(unsure, (-1, 2)),
        "band": np.array([1 / 3.5, 1 / 0.3]),
        "faintest": np.full(12, faintest),
        "ratio": np.full(len(points), ratio),
        "blind": np.zeros(2),
        "reflected": np.array(int(reflected)),
        "lattice": np.empty((0, 2)),
        "on_lattice": np.zeros(len(points)),
    }
    return Measurement(item, columns=columns, features=features)


def weave(shear_deg, *, spacing=0.656, stretch=0):
    """The lattice of a three-shed fabric, like those of real office paper."""
    across, along = to_points([0.427, spacing], [175, 85 + shear_deg])
    return lattice_marks((across + 2 * along) / 3, (along - across) / 3, seed=0, count=12) * [1, 1 + stretch]


def face(points, **columns):
    return page(points, reflected=True, **columns)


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
    assert (finding.headline, finding.tone) == ("Page 1 is on different paper from the rest.", "alarm")
    assert (compare([page(A), page(A)]).verdict, compare([page(A), page(A)]).tone) == ("match", "sound")
    assert compare([page(A)]).verdict == "inconclusive"


def test_each_page_number_is_tied_to_its_file_in_the_order_given():
    names = ["Title.png", "terms.png", "Signatures.png", "annex.png"]
    finding = compare([page(points, item=name) for points, name in zip([A, A, B, A], names, strict=True)])
    assert finding.reason == "Page 3 (Signatures.png) is on different paper from pages 1, 2 and 4."
    assert "Page 1: Title.png; page 2: terms.png; page 3: Signatures.png; page 4: annex.png." in finding.statements[-1]


def test_a_few_degrees_of_shear_make_another_surface_and_shrinkage_does_not():
    turned = weave(8) @ [[0, 1], [-1, 0]]
    assert groups([face(weave(10.4)), face(turned), face(weave(10.4, stretch=0.01))]) == [1, 2, 1]
    assert groups([face(weave(0)), face(weave(0, stretch=0.027))]) == [1, 1]


def test_one_face_cannot_show_another_paper():
    finding = compare([face(weave(0)), face(weave(0)), face(weave(10))])
    assert [row["group"] for row in finding.details["pages"]] == [1, 1, 2]
    assert (finding.verdict, finding.tone) == ("inconclusive", "open")
    assert "The surfaces differ" in finding.reason
    assert "Scan the backs" in finding.reason
    assert "different paper" not in finding.headline + finding.reason
    assert compare([face(weave(0)), face(weave(5)), face(weave(10))]).verdict == "no match"  # a paper has two at most


def test_both_faces_join_two_surfaces_or_show_another_paper():
    front, back, other = weave(0), weave(10), weave(5, spacing=0.5)
    sheet = [face(front, specimen="1", side="Front"), face(back, specimen="1", side="back")]
    assert compare([*sheet, face(front), face(front), face(back)]).verdict == "match"
    assert compare([*sheet, face(other)]).verdict == "no match"
    assert compare([sheet[0], face(front[:1], specimen="1", side="back"), face(other)]).verdict == "inconclusive"
    duplex = [face(each, duplex="yes") for each in (front, back, back, front, front, other)]
    assert (compare(duplex).verdict, groups(duplex)) == ("no match", [1, 1, 1, 1, 2, 2])


def test_one_specimen_for_a_whole_document_hides_no_swap():
    for columns in ({"specimen": "contract"}, {"specimen": "contract", "side": "front"}):
        assert groups([face(weave(shear), **columns) for shear in (0, 0, 10)]) == [1, 1, 2]


def test_another_lighting_is_no_other_paper():
    finding = compare([page(A), page(A), face(weave(0))])
    assert finding.verdict == "inconclusive"
    assert any("not all measured alike" in each for each in finding.statements)
    assert groups([page(A, ratio=1e9), *(face(weave(shear)) for shear in (0, 0, 10))]) == [None, 1, 1, 2]


def test_sensor_readings_are_compared_by_their_specimen():
    random = np.random.default_rng(0)
    usual, other = simulate_fabric(random), simulate_fabric(random, rise=52)

    def readings(*fabrics):
        return [
            Measurement("row", columns={"specimen": str(number)}, features=simulate_sensed(fabric, random))
            for number, fabric in enumerate(fabrics)
            for _ in range(8)
        ]

    assert groups(pages := readings(usual, other, usual)) == [1] * 8 + [2] * 8 + [1] * 8
    assert compare_exhibits(pages, compare(pages))[1].title == "Marks of page 9 and page 1"
    assert compare(readings(usual, usual)).verdict == "match"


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
    _, beside, table, *_ = compare_exhibits(pages, compare(pages))
    assert beside.title == "Page 2 beside the rest"
    assert table.body["On the other page"].to_list() == ["agrees", *["not found"] * 4] * 2


def test_the_shared_contract(shared):
    assert groups(measured(shared / "paper" / "contract.pdf")) == [1, 1, 2, 1]
