"""Tables for spreadsheets, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exemplar.errors import InputError
from exemplar.lab import wording
from exemplar.lab.cases.case import Case
from exemplar.records import Finding

FORMULA = re.compile(r"'*[-=+@\t\r]")
NUMBER = re.compile(r"-\d+(\.\d+)?")
Rows = Sequence[Mapping[str, Any]]


def to_csv(rows: Rows) -> bytes:
    """What a spreadsheet would run as a formula gets an apostrophe, which Exemplar's reader removes again."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell

    names, text = _names(rows), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, names))
    writer.writerows([inert(row.get(name)) for name in names] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def to_xlsx(rows: Rows) -> bytes:
    import xlsxwriter

    names, content = _names(rows), io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        lines: list[Sequence[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
        for line, cells in enumerate(lines):
            for column, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(line, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit(400)
    return content.getvalue()


def to_sheet(rows: Rows, name: str) -> bytes:
    """In the format that a file's name asks for."""
    if not name.casefold().endswith((".csv", ".xlsx")):
        raise InputError("the name must end in .csv or .xlsx", name)
    return to_xlsx(rows) if name.casefold().endswith(".xlsx") else to_csv(rows)


def finding_rows(answers: Iterable[Finding | InputError]) -> list[dict[str, Any]]:
    """A row for each reading, with its object's answer beside it; for a comparison, a row for each item compared."""
    rows: list[dict[str, Any]] = []
    for answer in answers:
        rows += [{"item": answer.item, "error": answer.cause}] if isinstance(answer, InputError) else _rows(answer)
    return rows


def case_rows(case: Case) -> list[dict[str, Any]]:
    """The findings that stand."""
    rows = []
    for saved in case.standing:
        written = {"description": saved.description, "notes": saved.notes}
        written["readings"] = "; ".join(f"{each.item}: {each.verdict}" for each in saved.readings)
        written["examined_again"] = wording.recheck_statement(saved)
        rows += [{"case": case.number, "finding": saved.number, **row, **written} for row in _rows(saved.finding)]
    return wording.without_empty_columns(rows)


def _rows(finding: Finding) -> list[dict[str, Any]]:
    row: dict[str, Any] = {"item": finding.item, "verdict": finding.verdict, "answer": wording.headline(finding)}
    if whole := finding.combined:
        row |= {"specimen": whole.item, "specimen_verdict": whole.verdict, "specimen_answer": whole.headline}
    for place, each in enumerate(finding.candidates[:3], 1):
        row |= {f"candidate_{place}": each.label, f"probability_{place}": wording.probability_text(finding, each)}
    details = dict(finding.details)
    compared = details.pop("pages", ())
    row |= _cells({"shortlist": finding.shortlist} | details)
    row |= {"reason": finding.reason, "statements": " ".join(finding.statements)}
    row |= {name: finding.provenance.get(name) for name in ("collection", "revision", "method")}
    # The verdict is on the whole comparison, so `item` stays its name.
    own = [{"compared" if name == "item" else name: cell for name, cell in _cells(each).items()} for each in compared]
    return [{"item": finding.item, **each, **row} for each in own] or [row]


def _cells(details: Mapping[str, Any]) -> dict[str, Any]:
    def cell(name: str, value: Any) -> object:
        if name.endswith("probability") and isinstance(value, float):
            return wording.chance(value)
        return _spelled(value) if isinstance(value, list | tuple | Mapping) else value

    return {name: cell(name, value) for name, value in details.items()}


def _spelled(value: object, within: bool = False) -> str:
    """Nested details as words. A pair of numbers in a list is a range."""
    if isinstance(value, Mapping):
        texts = {name.replace("_", " "): _spelled(each) for name, each in _cells(value).items()}
        return ", ".join(f"{name}: {text}" for name, text in texts.items() if text)
    if not isinstance(value, list | tuple):
        return f"{value:.6g}" if isinstance(value, float) else wording.cell_text(value)
    parts = [_spelled(each, within=True) for each in value]
    if within and len(value) == 2 and all(isinstance(each, int | float) for each in value):
        return " to ".join(parts)
    return ("; " if any(isinstance(each, list | tuple | Mapping) for each in value) else ", ").join(parts)


def _names(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
