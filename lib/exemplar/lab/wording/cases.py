"""A case, its record, and what came of running a finding again."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from exemplar.lab.wording.findings import answer_text
from exemplar.lab.wording.text import day, listed, moment, sentence

if TYPE_CHECKING:
    from exemplar.lab.cases.case import Case, SavedFinding
    from exemplar.lab.examine.reproducing import Reproduction
    from exemplar.store.logs import Event


def finding_numbers(numbers: Sequence[int]) -> str:
    """Such as "findings 1 and 3 to 9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])]
    parts = [part for run in runs for part in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]
    return f"{'findings' if len(numbers) > 1 else 'finding'} {listed(parts)}"


def reproduction_statements(again: Reproduction, *, today: bool) -> list[str]:
    if today:
        revision = f" (revision {again.revision})" if again.revision else ""
        said = [f"Today's references{revision} say {'the same' if again.agrees else 'something else'}."]
    else:
        outcome = "agrees" if again.agrees else "does not agree"
        said = [f"Run again on the references as they were, the finding {outcome}."]
    if again.rule_changed:
        said.append("The rule that makes a verdict has changed since this finding was saved.")
    if again.rule_changed or not again.agrees:
        said += [f"Then: {answer_text(again.saved)}", f"Now: {answer_text(again.finding)}"]
    changed = [f"The software has changed since ({'; '.join(again.software)})."] if again.software else []
    return [*said, *again.differences, *changed]


def recheck_statement(saved: SavedFinding) -> str:
    """Empty unless its item was examined again, with another answer."""
    if not (saved.recheck and saved.recheck.differences):
        return ""
    again = saved.recheck
    said = [f"Examined again on {day(again.time)}, the answer is: {sentence(again.answer)}", *again.differences]
    return " ".join([*said, f"The examiner upholds the finding: {sentence(again.upheld)}"] if again.upheld else said)


def case_record(case: Case) -> list[dict[str, str]]:
    return [
        {"Time": moment(each.time), "By": each.actor, "Action": each.action, "What": event_summary(each)}
        for each in case.record
    ]


def event_summary(event: Event) -> str:
    """Exemplar 0.2 recorded a withdrawal in Python's words."""
    text = str(event.data["summary"]).replace("withdrawn from 'False' to 'True'", "withdrawn")
    return text.replace("withdrawn from 'True' to 'False'", "no longer withdrawn")


def case_row(case: Case) -> dict[str, Any]:
    about = {"case": case.number, "title": case.title, "status": case.status, "findings": len(case.findings)}
    return about | {"changed": case.events[-1].time, "version": case.version, "flagged": case.flagged}
