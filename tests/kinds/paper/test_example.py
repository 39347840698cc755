import pytest

import exemplar
from exemplar.kinds.paper.kind import Paper


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    example, lab = Paper().example(tmp_path_factory.mktemp("example")), exemplar.Lab(tmp_path_factory.mktemp("home"))
    exemplar.add(lab, "mill", example.references, kind="paper")
    return lab, example


def test_the_example_does_what_its_captions_say(loaded):
    lab, example = loaded
    plain, returning, stranger, scan = exemplar.identify(lab, "mill", list(example.questioned.values())[:4]).findings
    assert (plain.verdict, plain.shortlist) == ("match", ("Simulated L10",))
    assert len(returning.details["window"]) == 2
    assert stranger.verdict == "no match"
    assert (scan.verdict, scan.shortlist) == ("match", ("Simulated L03",))
    figures = {each.name: each.value for each in plain.error.figures}
    assert (figures["false_predates"], figures["window_holds"]) == (0, 1)


def test_the_contract_has_a_page_on_later_paper(loaded):
    lab, example = loaded
    (contract,) = example.documents.values()
    result = exemplar.identify(lab, "mill", contract, settings={"claimed_date": "2021-04-01"})
    assert [each.tone for each in result.findings] == ["sound", "sound", "alarm", "sound"]
    assert result.findings[2].headline == (
        "Page 3 is on paper first made after its date: 1 April 2021 predates the production window, which opens on "
        "30 August 2022"
    )
    assert "Pages 1, 2 and 4 are on one paper" in result.findings[0].statements[1]
    assert all(each.body.to_dict() for each in result.overview())
    assert [page["group"] for page in exemplar.compare(lab, contract).findings[0].details["pages"]] == [1, 1, 2, 1]
