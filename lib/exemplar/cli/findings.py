"""Findings as JSON lines and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from exemplar.cli.output import Row, say, table
from exemplar.records import Figure, Finding


def finding_row(finding: Finding) -> Row:
    """The measured error is not called `error`: that field marks an item that could not be examined."""
    row = {"item": finding.item, **_answer(finding)}
    if finding.combined:
        row["combined"] = {"specimen": finding.combined.item, **_answer(finding.combined)}
    error = finding.error and {**figures_row(finding.error.figures), "basis": finding.error.basis}
    produced = {name: finding.provenance.get(name) for name in ("collection", "revision", "method")}
    return row | {"measured_error": error} | produced


def figures_row(figures: Sequence[Figure]) -> Row:
    intervals = {figure.name: figure.interval for figure in figures if figure.interval}
    return {**{figure.name: figure.value for figure in figures}, "intervals": intervals}


def show_finding(finding: Finding, readings: Sequence[Finding] = ()) -> None:
    """One answer for an object, and beneath it each of its readings."""
    from exemplar.lab import wording

    say(f"{finding.item}: {wording.sentence(wording.headline(finding))}")
    say("\n".join(filter(None, [wording.reason_text(finding), *finding.statements, wording.shortlist_text(finding)])))
    table(wording.candidate_rows(finding))
    if len(readings) > 1:
        say()
        table(wording.reading_rows(readings))
    say()


def show_measured_errors(findings: Sequence[Finding]) -> None:
    from exemplar.lab import wording

    for error in dict.fromkeys(finding.error for finding in findings if finding.error):
        say(wording.error_statement(error))


def write_sheet(rows: Sequence[Mapping[str, Any]], file: str) -> None:
    from exemplar.lab.cases.sheets import to_sheet

    Path(file).write_bytes(to_sheet(rows, file))


def _answer(finding: Finding) -> Row:
    return {
        "verdict": finding.verdict,
        "headline": finding.headline,
        "candidates": [asdict(candidate) for candidate in finding.candidates],
        "shortlist": finding.shortlist,
        "reason": finding.reason,
        **finding.details,
        "statements": finding.statements,
        "checks": finding.checks,
    }
