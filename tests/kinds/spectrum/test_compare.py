from dataclasses import replace

import vl_convert

from exemplar.records import HeldReferences


def of_specimen(readings, name, **columns):
    return [replace(each, columns=each.columns | {"specimen": name} | columns) for each in readings]


def test_two_spectra_alone_get_a_correlation_and_no_verdict(bench):
    pages = bench.simulated([1, 1])
    finding = bench.kind.compare(pages)
    assert (finding.verdict, [each["group"] for each in finding.details["pages"]]) == ("inconclusive", [None, None])
    assert 0.5 < finding.details["pairs"][0]["correlation"] < 1
    overlay, difference, _ = bench.kind.compare_exhibits(pages, finding)
    assert all("<path" in vl_convert.vegalite_to_svg(each.body.to_json()) for each in (overlay, difference))


def test_a_collection_gives_the_scale(bench):
    references, pages = HeldReferences(bench.simulated([6] * 12)), bench.simulated([2, 1], seed=1)
    assert bench.kind.compare(pages[:2], references).verdict == "match"
    finding = bench.kind.compare(pages, references)
    assert (finding.verdict, [each["group"] for each in finding.details["pages"]]) == ("no match", [1, 1, 2])


def test_replicates_give_the_scale_but_not_across_instruments(bench):
    readings = bench.simulated([5, 5])
    first = of_specimen(readings[:5], "a", instrument="one")
    assert bench.kind.compare(first + of_specimen(readings[5:], "b", instrument="one")).verdict == "no match"
    assert bench.kind.compare(first + of_specimen(readings[5:], "b", instrument="two")).verdict == "inconclusive"
