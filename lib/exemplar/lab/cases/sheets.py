"""Tables for spreadsheets, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exemplar.errors import InputError
from exemplar.records import Finding
from exemplar.store.collections import to_json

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
    rows = []
    for answer in answers:
        row: dict[str, Any] = {"item": answer.item}
        if isinstance(answer, InputError):
            row["error"] = answer.cause
        else:
            row["verdict"] = answer.verdict
            for place, candidate in enumerate(answer.candidates[:3], 1):
                row |= {f"candidate_{place}": candidate.label, f"probability_{place}": candidate.probability}
            row |= {k: to_json(v) if isinstance(v, list | tuple | dict) else v for k, v in answer.details.items()}
            row |= {"reason": answer.reason, "statements": " ".join(answer.statements)}
            row |= {name: answer.provenance.get(name) for name in ("collection", "revision", "method")}
        rows.append(row)
    return rows


def _names(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
