"""Commands on cases."""

from argparse import Namespace

import exemplar
from exemplar.cli.examine import finding_row, show_findings, write_findings
from exemplar.cli.output import json_lines, progress, progress_done, say, show
from exemplar.lab.wording import case_row, reproduction_statements


def cases(given: Namespace) -> None:
    found = exemplar.cases(exemplar.Lab(), " ".join(given.words), limit=max(given.limit, 0))
    show([case_row(each) for each in found.rows], given.json)


def case(given: Namespace) -> None:
    found = exemplar.case(exemplar.Lab(), given.number)
    for saved in found.findings:
        written = {"description": saved.description, "notes": saved.notes, "withdrawn": saved.withdrawn}
        if given.json:
            json_lines([{"finding": saved.number, **finding_row(saved.finding), **written}])
        else:
            say(f"Finding {saved.number}{' (withdrawn)' * saved.withdrawn}, saved by {saved.actor} at {saved.time}")
            show_findings([saved.finding], as_json=False)
    write_findings([saved.finding for saved in found.findings if not saved.withdrawn], given.output)


def sign_off(given: Namespace) -> None:
    signed = exemplar.sign_off(exemplar.Lab(), given.number, reviewer=given.reviewer, comment=given.comment)
    show([case_row(signed)], given.json)


def reproduce(given: Namespace) -> int:
    lab, status = exemplar.Lab(), 0
    every = [saved.number for saved in exemplar.case(lab, given.number).findings]
    for number in every if given.finding is None else [given.finding]:
        again = exemplar.reproduce(lab, given.number, number, today=given.today, progress=progress)
        progress_done()
        status |= not (again.agrees or given.today)
        if given.json:
            outcome = {"agrees": again.agrees, "differences": again.differences, "software": again.software}
            json_lines([{"finding": number, **outcome, **finding_row(again.finding)}])
        else:
            say("\n".join([f"Finding {number}:", *reproduction_statements(again, today=given.today), ""]))
    return status


def report(given: Namespace) -> None:
    path = exemplar.report(exemplar.Lab(), given.number, given.file, progress=progress)
    progress_done()
    show([{"report": str(path)}], given.json)
