"""What the lab does for any kind, on each kind's own example."""

import pytest

import exemplar
from exemplar.kinds import KINDS
from exemplar.lab.library.examples import example_name


@pytest.mark.parametrize("kind", KINDS)
def test_an_example_is_exported_examined_filed_reproduced_and_reported(lab, kind, tmp_path):
    example, name = exemplar.add_example(lab, kind), example_name(kind)
    count = exemplar.export(lab, name, tmp_path / "out")
    assert exemplar.add(lab, name, tmp_path / "out").duplicates == count
    assert exemplar.add(lab, "copy", tmp_path / "out", kind=kind).added == count
    assert exemplar.sources(lab, "copy").rows == exemplar.sources(lab, name).rows

    items = list(example.questioned.values())
    if kind == "signature":
        result = exemplar.verify(lab, "copy", items, label="Simulated writer A")
    else:
        result = exemplar.identify(lab, "copy", items, method="texture" if kind == "rock" else None)
    assert not result.errors
    assert "match" in [each.verdict for each in result.findings]
    case = exemplar.save_to_case(lab, "1", result, indices=[0, len(result) - 1])
    for document in example.documents.values():
        case = exemplar.save_to_case(lab, "1", exemplar.compare(lab, document))
    assert [exemplar.reproduce(lab, "1", each.number).differences for each in case.findings] == [()] * len(
        case.findings
    )
    assert exemplar.report(lab, "1", tmp_path / "report.pdf").stat().st_size > 10_000
    assert exemplar.check(lab) == []
