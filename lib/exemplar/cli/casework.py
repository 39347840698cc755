"""Commands that open a case, describe it and show it."""

from dataclasses import asdict, replace
from typing import Any

import click

import exemplar
from exemplar.cli.commands import amendment_option, case_argument, command, limit_option, output_option, seen_option
from exemplar.cli.findings import finding_row, show_finding, write_sheet
from exemplar.cli.output import Row, json_lines, say, show, table
from exemplar.errors import InputError


@command("cases", "contract --only flagged")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--only", type=click.Choice(["open", "to-review", "flagged"]))
@limit_option
def cases(words: list[str], only: Any, limit: int, as_json: bool) -> None:
    """List the cases that hold these words."""
    from exemplar.lab.wording import case_row

    found = exemplar.cases(exemplar.Lab(), " ".join(words), only=only and only.replace("-", " "), limit=limit)
    show([case_row(each) for each in found.rows], as_json)


@command("case", "2027-014")
@case_argument
@output_option
def case(number: str, output: str | None, as_json: bool) -> None:
    """Show a case's findings."""
    from exemplar.lab import wording
    from exemplar.lab.cases.sheets import case_rows

    lab = exemplar.Lab()
    found = exemplar.case(lab, number)
    causes = {each.finding: each.causes for each in exemplar.outdated(lab, case=number)}
    for saved in found.findings:
        if as_json:
            json_lines([_saved_row(saved) | {"outdated": causes.get(saved.number, ())}])
            continue
        state = " (withdrawn)" if saved.withdrawn else " (FLAGGED)" if saved.flagged else ""
        say(f"Finding {saved.number}{state}, saved by {saved.actor} at {saved.time}")
        for warning in filter(None, [wording.recheck_statement(saved), *causes.get(saved.number, ())]):
            say(warning)
        show_finding(saved.finding, saved.readings)
    if output:
        write_sheet(case_rows(found), output)


@command("describe", '2027-014 --title "Contract of sale" --customer "Leeds County Court"')
@case_argument
@click.option("--title")
@click.option("--customer", help="Their name and address.")
@click.option("--request", help="What the customer asked.")
@click.option("--examiner", help="The name for the report, in place of the account's.")
@click.option("--opinion", help="The examiner's own, for page 1.")
@click.option("--notes")
@amendment_option
@seen_option
def describe(number: str, amendment: str, seen: int | None, as_json: bool, **details: Any) -> None:
    """Show a case's details, or set some. A new number opens a case."""
    lab = exemplar.Lab()
    if any(text is not None for text in details.values()):
        exemplar.describe_case(lab, number, amendment=amendment, seen=seen, **details)
    _show_details(lab, number, as_json)


@command("item", '2027-014 Q1 --condition "Folded once" --received 2026-12-01')
@case_argument
@click.argument("name", metavar="ITEM")
@click.option("--description")
@click.option("--condition", help="As it was received.")
@click.option("--received", metavar="YYYY-MM-DD")
@click.option("--remove", is_flag=True)
@amendment_option
def item(number: str, name: str, remove: bool, amendment: str, as_json: bool, **details: str | None) -> None:
    """Add an item received to a case, change it or remove it."""
    lab = exemplar.Lab()
    now = exemplar.case(lab, number)
    items, key = {each.name.casefold(): each for each in now.items}, name.strip().casefold()
    if not remove:
        given = {field: text for field, text in details.items() if text is not None}
        items[key] = replace(items.get(key, exemplar.CaseItem(name)), **given)
    elif not items.pop(key, None):
        raise InputError(f"case {now.number} has no item '{name}'")
    exemplar.describe_case(lab, number, items=items.values(), amendment=amendment, seen=now.version)
    _show_details(lab, number, as_json)


@command("finding", "2027-014 2 --withdraw")
@case_argument
@click.argument("finding", type=int)
@click.option("--description", help="Of the item.")
@click.option("--notes")
@click.option("--withdraw/--reinstate", "withdrawn", default=None, help="A withdrawn finding stays on record.")
@click.option("--move-to", metavar="CASE", help="Move a misfiled finding.")
@click.option("--remove", metavar="REASON", help="Take a misfiled finding out.")
@click.option("--renew", is_flag=True, help="Save today's answer, and withdraw this one.")
@click.option("--uphold", metavar="REASON", help="Keep a flagged finding.")
@amendment_option
@seen_option
def finding(
    number: str,
    finding: int,
    description: str | None,
    notes: str | None,
    withdrawn: bool | None,
    move_to: str | None,
    remove: str | None,
    renew: bool,
    uphold: str | None,
    as_json: bool,
    **change: Any,
) -> None:
    """Annotate, withdraw, move, remove, renew or uphold a saved finding."""
    from exemplar.lab.wording import case_row

    edited = (description, notes, withdrawn) != (None, None, None)
    if sum([edited, renew, *(each is not None for each in (move_to, remove, uphold))]) != 1:
        raise InputError("give one change at a time; `exemplar finding --help` lists them")
    lab = exemplar.Lab()
    if move_to is not None:
        now = exemplar.move_finding(lab, number, finding, move_to, **change)
    elif remove is not None:
        now = exemplar.remove_finding(lab, number, finding, reason=remove, **change)
    elif uphold is not None:
        now = exemplar.uphold_finding(lab, number, finding, uphold, **change)
    elif renew:
        now = exemplar.renew_finding(lab, number, finding, **change)
    else:
        now = exemplar.amend_finding(
            lab, number, finding, description=description, notes=notes, withdrawn=withdrawn, **change
        )
    show([case_row(now)], as_json)


def _saved_row(saved: "exemplar.SavedFinding") -> dict[str, Any]:
    from exemplar.lab.wording import recheck_statement

    shared = ("measured_error", "collection", "revision", "method")
    readings = [{k: v for k, v in finding_row(each).items() if k not in shared} for each in saved.readings]
    written = {"description": saved.description, "notes": saved.notes, "withdrawn": saved.withdrawn}
    recalled = {"flagged": saved.flagged, "examined_again": recheck_statement(saved)}
    return {"finding": saved.number, **finding_row(saved.finding), **written, "readings": readings, **recalled}


def _show_details(lab: "exemplar.Lab", number: str, as_json: bool) -> None:
    from exemplar.lab.wording import case_row, cell_text

    now = exemplar.case(lab, number)
    texts = ("customer", "request", "examiner", "opinion", "notes", "comments")
    row = case_row(now) | {name: getattr(now, name) for name in texts}
    lists: dict[str, list[Row]] = {"items": [*map(asdict, now.items)], "reports": [*map(asdict, now.reports)]}
    missing = exemplar.missing_for_issue(lab, number)
    if as_json:
        json_lines([row | lists | {"missing": missing}])
        return
    say("\n".join(f"{name}: {cell_text(value)}" for name, value in row.items() if value != ""))
    for rows in filter(None, lists.values()):
        say()
        table(rows)
    if missing:
        say(f"\nNeeded before a report can be issued: {'; '.join(missing)}.")
