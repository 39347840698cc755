"""Commands that ask about questioned items, and about how well a method answers."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import exemplar
from exemplar.cli.output import Row, error_row, explain, json_lines, progress, progress_done, say, show, table
from exemplar.cli.parser import sort_flags
from exemplar.errors import InputError, UnstatedError
from exemplar.kinds import kind_for, load_kind
from exemplar.records import Finding

if TYPE_CHECKING:
    from exemplar.lab.examine.examining import Result


def lookup(given: Namespace) -> None:
    lab = exemplar.Lab()
    with lab.database.connect():  # one visit, not one for each step
        kind = load_kind(lab.collection(given.collection).kind)
        found = exemplar.lookup(lab, given.collection, **(sort_flags(given, (), kind.query)[1] if kind.query else {}))
    show(found.rows, given.json)
    if not given.json:
        say("\n".join(found.statements))


def inspect(given: Namespace) -> int:
    if not given.kind:
        raise InputError("say with --kind what the files are")
    columns, _ = sort_flags(given, load_kind(given.kind).columns)
    items = list(exemplar.inspect(exemplar.Lab(), given.paths, kind=given.kind, columns=columns, progress=progress))
    progress_done()
    for row in (error_row(item) if isinstance(item, InputError) else item for item in items):
        if given.json:
            json_lines([row])
        elif "error" not in row:
            _show_measured(row)
    return _status(items)


def identify(given: Namespace) -> int:
    return _examine(given, exemplar.identify)


def verify(given: Namespace) -> int:
    return _examine(given, exemplar.verify, label=given.label)


def compare(given: Namespace) -> int:
    lab = exemplar.Lab()
    columns, _ = sort_flags(given, load_kind(kind_for("compare")).columns)
    result = exemplar.compare(lab, given.paths, columns=columns, progress=progress)
    progress_done()
    finding = result.findings[0]
    errors = iter(result.errors)
    pages = zip(finding.details["pages"], result.questioned, strict=True)
    rows = [{**error_row(next(errors)), **row} if "error" in page.columns else row for row, page in pages]
    show(rows if given.json else finding.details["pages"], given.json)
    if not given.json:
        say("\n".join(["", finding.reason, *finding.statements]))
    _file(lab, given, result)
    return _status(result)


def validate(given: Namespace) -> None:
    lab = exemplar.Lab()
    kind = load_kind(lab.collection(given.collection).kind)
    _, settings = sort_flags(given, (), kind.method(given.method or kind.default_method).options)
    done = exemplar.validate(
        lab, given.collection, method=given.method, settings=settings, study=bool(given.pdf), progress=progress
    )
    progress_done()
    if given.json:
        intervals = {figure.name: figure.interval for figure in done.figures if figure.interval}
        head = {"method": done.method, "split": done.split, "tested": done.tested, "revision": done.revision}
        json_lines([head | {figure.name: figure.value for figure in done.figures} | {"intervals": intervals}])
    else:
        from exemplar.lab.wording import figure_rows, split_statement

        say(f"{done.method} on {done.collection}, revision {done.revision}. {split_statement(done)}\n")
        table(figure_rows(done))
    if given.pdf:
        exemplar.validation_report(lab, done.collection, done.number, given.pdf)


def finding_row(finding: Finding) -> Row:
    produced = {name: finding.provenance.get(name) for name in ("collection", "revision", "method")}
    candidates = [asdict(candidate) for candidate in finding.candidates]
    head = {"item": finding.item, "verdict": finding.verdict, "candidates": candidates, "reason": finding.reason}
    return {**head, **finding.details, "statements": finding.statements, **produced}


def show_findings(answers: Iterable[Finding | InputError], as_json: bool) -> None:
    from exemplar.lab.wording import candidate_rows

    for answer in answers:
        row = error_row(answer) if isinstance(answer, InputError) else finding_row(answer)
        if as_json:
            json_lines([row])
        elif isinstance(answer, Finding):
            say("\n".join([f"{answer.item}: {answer.verdict.upper()}", answer.reason, *answer.statements]))
            table(candidate_rows(answer))
            say()


def write_findings(answers: Iterable[Finding | InputError], file: str | None) -> None:
    if file:
        from exemplar.lab.cases.sheets import finding_rows, to_sheet

        Path(file).write_bytes(to_sheet(finding_rows(answers), file))


def _examine(given: Namespace, task: Callable[..., Result], **claim: str | None) -> int:
    lab = exemplar.Lab()
    kind = load_kind(lab.collection(given.collection).kind)
    options = (*kind.options, *kind.view_options, *kind.method(given.method or kind.default_method).options)
    columns, settings = sort_flags(given, kind.columns, options)
    result = task(
        lab,
        given.collection,
        given.paths,
        method=given.method,
        settings=settings,
        columns=columns,
        progress=progress,
        **claim,
    )
    progress_done()
    show_findings(result, given.json)
    try:
        _file(lab, given, result)
    except UnstatedError as error:  # drawing a case's charts may need a setting
        raise InputError(explain(error, [option.name for option in options])) from error
    return _status(result)


def _file(lab: exemplar.Lab, given: Namespace, result: Result) -> None:
    write_findings(result, given.output)
    if given.case:
        exemplar.save_to_case(
            lab, given.case, result, description=given.description, notes=given.notes, amendment=given.amendment
        )


def _status(answers: Iterable[object]) -> int:
    return 2 if any(isinstance(answer, InputError) for answer in answers) else 0


def _show_measured(row: Row) -> None:
    series: dict[str, list[Any]] = {}
    say(row["item"])
    for name, value in row.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            table(value)
        elif isinstance(value, list) and len(value) > 4:
            series[name] = value
        elif name != "item":
            say(f"{name.replace('_', ' ')}: {'none' if value in ([], None) else value}")
    table([dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=False)])
    say()
