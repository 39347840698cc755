"""Commands that ask about questioned items, and about how well a method answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import exemplar
from exemplar.cli.commands import (
    amendment_option,
    collection_argument,
    command,
    kind_option,
    method_option,
    output_option,
    paths_argument,
    set_option,
)
from exemplar.cli.findings import figures_row, finding_row, show_finding, show_measured_errors, write_sheet
from exemplar.cli.flags import KindCommand, Offer, item_columns, kind_values
from exemplar.cli.output import Row, error_row, explain, json_lines, say, show, table, working
from exemplar.errors import InputError, UnstatedError
from exemplar.kinds import kind_for, load_kind
from exemplar.kinds.base import Kind
from exemplar.options import Option

if TYPE_CHECKING:
    from exemplar.lab.examine.results import Result

FILING = (
    click.option("--case", "number", metavar="CASE", help="Save the findings to this case."),
    click.option("--description", default="", help="Of the item, for the case."),
    click.option("--notes", default="", help="For the case."),
    amendment_option,
    output_option,
)


def filing_options(function: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(FILING):
        function = option(function)
    return function


def _looking_up(kind: Kind) -> Offer:
    return Offer(settings=kind.lookups.query if "lookup" in kind.tasks else ())


def _reading(kind: Kind) -> Offer:
    return Offer(item_columns(kind))


def _examining(kind: Kind) -> Offer:
    return Offer(item_columns(kind), (*kind.options, *kind.view_options, *kind.tables))


def _validating(kind: Kind) -> Offer:
    return Offer(settings=[option for option in (*kind.options, *kind.tables) if option.validated])


@command("lookup", "lee2025 --step 1.6 --angle 132.5", KindCommand, offer=_looking_up)
@collection_argument
def lookup(collection: str, as_json: bool) -> None:
    """Find the sources near typed values, nearest first."""
    lab = exemplar.Lab()
    with lab.database.connect():  # one visit, not one for each step
        kind = lab.collection(collection).kind
        load_kind(kind).require("lookup")
        found = exemplar.lookup(lab, collection, **kind_values(kind).settings)
    show(found.rows, as_json)
    if not as_json:
        say("\n".join(found.statements))


@command("inspect", "a.png --kind paper --dpi 300", KindCommand, offer=_reading)
@paths_argument
@kind_option
@set_option
def inspect(paths: list[str], kind: str | None, stated: list[str], as_json: bool) -> int:
    """Show what is measured. Nothing is stored."""
    if not kind:
        raise InputError("say with --kind what the files are")
    columns = kind_values(kind, stated).columns
    with working() as progress:
        items = list(exemplar.inspect(exemplar.Lab(), paths, kind=kind, columns=columns, progress=progress))
    for row in (error_row(item) if isinstance(item, InputError) else item for item in items):
        if as_json:
            json_lines([row])
        elif "error" not in row:
            _show_measured(row)
    return _status(items)


@command("identify", "lee2025 sheet.csv --claimed-date 2021-05-01", KindCommand, offer=_examining)
@collection_argument
@paths_argument
@method_option
@set_option
@filing_options
def identify(**given: Any) -> int:
    """Say which source each item came from.

    A PATH is a measurement file, a folder, a ZIP or a table.
    """
    return _examine(exemplar.identify, **given)


@command("verify", "writers will.png --label Kim", KindCommand, offer=_examining)
@collection_argument
@paths_argument
@click.option("--label", help="The claimed source. By default, each item's own label.")
@method_option
@set_option
@filing_options
def verify(label: str | None, **given: Any) -> int:
    """Say whether each item came from its claimed source.

    A PATH is a measurement file, a folder, a ZIP or a table.
    """
    return _examine(partial(exemplar.verify, label=label), **given)


@command("compare", "contract.pdf", KindCommand, offer=_reading)
@paths_argument
@kind_option
@click.option("--collection", metavar="COLLECTION", help="References that show how far sources differ.")
@set_option
@filing_options
def compare(
    paths: list[str], kind: str | None, collection: str | None, stated: list[str], as_json: bool, **filing: Any
) -> int:
    """Group items, such as a document's pages, by their source."""
    lab = exemplar.Lab()
    kind = kind or (lab.collection(collection).kind if collection else kind_for("compare"))
    columns = kind_values(kind, stated).columns
    with working() as progress:
        result = exemplar.compare(lab, paths, kind=kind, collection=collection, columns=columns, progress=progress)
    finding, errors = result.findings[0], iter(result.errors)
    pages = zip(finding.details["pages"], result.questioned, strict=True)
    rows = [{**error_row(next(errors)), **row} if "error" in page.columns else row for row, page in pages]
    if as_json:
        json_lines(rows)
    else:
        show_finding(finding)
        table(finding.details["pages"])
    _file(lab, result, **filing)
    return _status(result)


@command("validate", "lots --method forest", KindCommand, offer=_validating)
@collection_argument
@method_option
@click.option("--pdf", metavar="FILE", help="Also write it, with its charts, to a PDF.")
def validate(collection: str, method: str | None, pdf: str | None, as_json: bool) -> None:
    """Measure a method's error."""
    from exemplar.lab import wording

    lab = exemplar.Lab()
    settings = kind_values(lab.collection(collection).kind, method=method).settings
    with working() as progress:
        done = exemplar.validate(lab, collection, method=method, settings=settings, study=bool(pdf), progress=progress)
    if as_json:
        about = {"method": done.method, "split": done.split, "tested": done.tested, "revision": done.revision}
        json_lines([{"validation": done.number, **about, **figures_row(done.figures)}])
    else:
        say(f"Validation {done.number}: {done.method} on {done.collection}, revision {done.revision}.")
        say(f"{wording.split_statement(done)}\n")
        table(wording.figure_rows(done))
    if pdf:
        exemplar.validation_report(lab, done.collection, done.number, pdf)


def _examine(
    task: Callable[..., Result],
    collection: str,
    paths: list[str],
    method: str | None,
    stated: list[str],
    as_json: bool,
    **filing: Any,
) -> int:
    lab = exemplar.Lab()
    kind = lab.collection(collection).kind
    values = kind_values(kind, stated, method)
    with working() as progress, _naming_flags(_examining(load_kind(kind)).settings):
        result = task(
            lab, collection, paths, method=method, settings=values.settings, columns=values.columns, progress=progress
        )
    if as_json:
        json_lines(error_row(each) if isinstance(each, InputError) else finding_row(each) for each in result)
    else:
        findings = result.findings
        for each in result.objects:
            show_finding(each.finding, [findings[index] for index in each.readings])
        show_measured_errors([each.finding for each in result.objects])
        for error in result.errors:
            error_row(error)
    with _naming_flags(_examining(result.kind).settings):  # drawing a case's charts may need one too
        _file(lab, result, **filing)
    return _status(result)


@contextmanager
def _naming_flags(settings: Iterable[Option]) -> Iterator[None]:
    """A setting that is lacking is asked for by its flag, where a column would be by --set."""
    try:
        yield
    except UnstatedError as error:
        raise InputError(explain(error, [option.name for option in settings])) from error


def _file(lab: exemplar.Lab, result: Result, number: str | None, output: str | None, **written: Any) -> None:
    if output and (ending := Path(output).suffix.casefold()) in result.kind.exports:
        Path(output).write_bytes(result.export(ending))
    elif output:
        from exemplar.lab.cases.sheets import finding_rows

        write_sheet(finding_rows(result), output)
    if number:
        exemplar.save_to_case(lab, number, result, **written)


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
