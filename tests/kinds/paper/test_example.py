from dataclasses import replace

from exemplar.kinds.paper.kind import Paper


def test_the_example_does_what_its_captions_say(tmp_path, read_paper, examine):
    kind = Paper()
    example = kind.example(tmp_path)

    def measured(path):
        return [each if each.features else replace(each, features=kind.describe(each)) for each in read_paper(path)]

    sheets = [sheet for path in example.questioned.values() for sheet in measured(path)]
    plain, returning, stranger, scan = examine(measured(example.references / "simulated-readings.csv"), sheets).findings
    assert (plain.verdict, plain.candidates[0].label) == ("match", "Simulated L10")
    assert len(returning.details["window"]) == 2
    assert stranger.verdict == "no match"
    assert (scan.verdict, scan.candidates[0].label) == ("match", "Simulated L06")
    (contract,) = example.documents.values()
    assert [page["group"] for page in kind.compare(measured(contract)).details["pages"]] == [1, 1, 2, 1]
