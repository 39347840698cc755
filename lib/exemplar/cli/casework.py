"""Commands on cases."""

import click

import exemplar
from exemplar.cli.commands import case_argument, command, limit_option, output_option
from exemplar.cli.findings import finding_row, show_finding, write_sheet
from exemplar.cli.output import json_lines, say, show, working


@command("cases", "contract")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@limit_option
def cases(words: list[str], limit: int, as_json: bool) -> None:
    """List the cases that hold these words."""
    from exemplar.lab.wording import case_row

    show([case_row(each) for each in exemplar.cases(exemplar.Lab(), " ".join(words), limit=limit).rows], as_json)


@command("case", "2027-014")
@case_argument
@output_option
def case(number: str, output: str | None, as_json: bool) -> None:
    """Show a case's findings."""
    from exemplar.lab.cases.sheets import finding_rows

    found = exemplar.case(exemplar.Lab(), number)
    for saved in found.findings:
        written = {"description": saved.description, "notes": saved.notes, "withdrawn": saved.withdrawn}
        if as_json:
            json_lines([{"finding": saved.number, **finding_row(saved.finding), **written}])
        else:
            say(f"Finding {saved.number}{' (withdrawn)' * saved.withdrawn}, saved by {saved.actor} at {saved.time}")
            show_finding(saved.finding)
    if output:
        write_sheet(finding_rows([saved.finding for saved in found.findings if not saved.withdrawn]), output)


@command("sign-off", "2027-014")
@case_argument
@click.option("--reviewer", default="", help="The second person, if they have no account on this machine.")
@click.option("--comment", default="")
def sign_off(number: str, reviewer: str, comment: str, as_json: bool) -> None:
    """Approve a case as its reviewer."""
    from exemplar.lab.wording import case_row

    show([case_row(exemplar.sign_off(exemplar.Lab(), number, reviewer=reviewer, comment=comment))], as_json)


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
            json_lines([{"finding": each, **outcome, **finding_row(again.finding)}])
        else:
            say("\n".join([f"Finding {each}:", *reproduction_statements(again, today=today), ""]))
    return 0 if agree or today else 1


@command("report", "2027-014 report.pdf")
@case_argument
@click.argument("file")
def report(number: str, file: str, as_json: bool) -> None:
    """Write a case's report."""
    with working() as progress:
        path = exemplar.report(exemplar.Lab(), number, file, progress=progress)
    show([{"report": str(path)}], as_json)
