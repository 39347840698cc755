"""Commands that review a case, report it, and test its findings later."""

from dataclasses import asdict
from pathlib import Path

import click

import exemplar
from exemplar.cli.commands import case_argument, collection_argument, command, seen_option
from exemplar.cli.findings import finding_row
from exemplar.cli.output import json_lines, say, show, working
from exemplar.errors import InputError

reviewer_option = click.option("--reviewer", default="", help="The second person, if they have no account here.")


@command("sign-off", "2027-014 --seen 5")
@case_argument
@reviewer_option
@click.option("--comment", default="")
@seen_option
def sign_off(number: str, reviewer: str, comment: str, seen: int | None, as_json: bool) -> None:
    """Approve a case as its reviewer."""
    from exemplar.lab.wording import case_row

    show([case_row(exemplar.sign_off(exemplar.Lab(), number, reviewer=reviewer, comment=comment, seen=seen))], as_json)


@command("return", '2027-014 "Page 2 was not examined"')
@case_argument
@click.argument("comments")
@reviewer_option
@seen_option
def return_case(number: str, comments: str, reviewer: str, seen: int | None, as_json: bool) -> None:
    """Send a case back to its examiner."""
    from exemplar.lab.wording import case_row

    show([case_row(exemplar.return_case(exemplar.Lab(), number, comments, reviewer=reviewer, seen=seen))], as_json)


@command("report", "2027-014 report.pdf")
@case_argument
@click.argument("file")
@click.option("--all-exhibits", is_flag=True, help="A draft with every chart of each finding.")
@click.option("--issued", metavar="REPORT", help="The stored PDF of this report, such as R1.")
def report(number: str, file: str, all_exhibits: bool, issued: str | None, as_json: bool) -> None:
    """Write a case's issued report, or else a draft."""
    lab = exemplar.Lab()
    if issued:
        reports = exemplar.case(lab, number).reports
        wanted = [each for each in reports if issued.upper() in (each.number.upper(), each.number.rpartition("/")[2])]
        if not wanted:
            raise InputError(f"case {number} has no report {issued}")
        Path(file).write_bytes(exemplar.issued_pdf(lab, wanted[0]))
    else:
        with working() as progress:
            exemplar.report(lab, number, file, all_exhibits=all_exhibits, progress=progress)
    show([{"report": str(Path(file))}], as_json)


@command("issue", "2027-014 report.pdf")
@case_argument
@click.argument("file", required=False)
@click.option("--amendment", metavar="REASON", default="", help="Why an unchanged case is issued again.")
@seen_option
def issue(number: str, file: str | None, amendment: str, seen: int | None, as_json: bool) -> None:
    """Number and keep a signed-off case's report. FILE gets a copy."""
    lab = exemplar.Lab()
    with working() as progress:
        issued = exemplar.issue_report(lab, number, amendment=amendment, seen=seen, progress=progress)
    show([asdict(issued)], as_json)
    if file:
        exemplar.report(lab, number, file)


@command("reproduce", "2027-014 1")
@case_argument
@click.argument("finding", type=int, required=False)
@click.option("--today", is_flag=True, help="Against today's references.")
def reproduce(number: str, finding: int | None, today: bool, as_json: bool) -> int:
    """Run a saved finding again, or each of them."""
    from exemplar.lab.wording import reproduction_statements

    lab, agree = exemplar.Lab(), True
    for each in [saved.number for saved in exemplar.case(lab, number).findings] if finding is None else [finding]:
        with working() as progress:
            again = exemplar.reproduce(lab, number, each, today=today, progress=progress)
        agree &= again.agrees
        if as_json:
            outcome = {"agrees": again.agrees, "differences": again.differences, "software": again.software}
            then = {"rule_changed": again.rule_changed, "saved": finding_row(again.saved)}
            json_lines([{"finding": each, **outcome, **finding_row(again.finding), **then}])
        else:
            say("\n".join([f"Finding {each}:", *reproduction_statements(again, today=today), ""]))
    return 0 if agree or today else 1


@command("recall", "--collection lots")
@click.option("--collection", metavar="COLLECTION", help="Only findings made on it.")
@click.option("--case", metavar="CASE", help="Only this case.")
@click.option("--list", "listing", is_flag=True, help="List them with what changed, and examine nothing.")
def recall(collection: str | None, case: str | None, listing: bool, as_json: bool) -> int:
    """Examine outdated findings again, and flag changed answers."""
    lab, changed = exemplar.Lab(), False
    if listing:
        rows = [asdict(each) for each in exemplar.outdated(lab, collection=collection, case=case)]
    else:
        with working() as progress:
            rows = [asdict(each) for each in exemplar.recall(lab, collection=collection, case=case, progress=progress)]
        changed = any(row["differences"] for row in rows)
    if as_json:
        json_lines(rows)
    elif not rows:
        say("No finding is out of date.")
    else:
        for row in rows:
            said = row["causes"] if listing else row["differences"] or ["The answer is the same."]
            say(f"Case {row['case']}, finding {row['finding']} ({row['item']}): {' '.join(said)}")
    return 1 if changed else 0


@command("approve", "lots 12")
@collection_argument
@click.argument("validation", type=int, required=False)
@click.option("--comment", default="")
@click.option("--withdraw", is_flag=True, help="End the approval.")
def approve(collection: str, validation: int | None, comment: str, withdraw: bool, as_json: bool) -> None:
    """List a collection's approved methods, or approve one.

    VALIDATION is the number that `validate` prints.
    """
    from exemplar.lab.wording import settings_text

    lab = exemplar.Lab()
    if validation is None and withdraw:
        raise InputError("give the number of the validation whose approval ends")
    if validation is not None and withdraw:
        exemplar.withdraw_approval(lab, collection, validation)
    elif validation is not None:
        exemplar.approve_method(lab, collection, validation, comment=comment)
    rows = [asdict(each) for each in exemplar.approvals(lab, collection)]
    show(rows if as_json else [row | {"settings": settings_text(row["settings"])} for row in rows], as_json)
