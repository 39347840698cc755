"""Findings whose references or method have changed are examined again, and flagged if their answer would change."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, partial

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.case import FLAG, RECHECK, Case, SavedFinding
from exemplar.lab.cases.cases import append, check_open, check_seen, editing, load_cases
from exemplar.lab.cases.cases import case as load_case
from exemplar.lab.cases.differences import answer_changes
from exemplar.lab.cases.filing import keep_objects, search_words
from exemplar.lab.cases.software import CHANGES, software_of, software_then
from exemplar.lab.home import Lab
from exemplar.lab.library.tables import current_table
from exemplar.records import Progress, quiet
from exemplar.store import audit, logs
from exemplar.store.collections import Collection

CAUSES = {**CHANGES, "tables": "A table of the laboratory's that it used has changed."}
CHANGES_NAMED = 3
CASES_AT_ONCE = 200


@dataclass(frozen=True)
class Outdated:
    """A finding that has not been examined again since something that it relied on changed."""

    case: str
    finding: int
    item: str
    causes: tuple[str, ...]


@dataclass(frozen=True)
class Recalled:
    case: str
    finding: int
    item: str
    answer: str  # today's
    differences: tuple[str, ...]  # empty where the answer is the same


def outdated(lab: Lab, *, collection: str | None = None, case: str | None = None) -> list[Outdated]:
    """In every case, or in one. Any change to a collection counts, since all its references set a verdict's limits."""
    changes = cache(partial(_changes, lab))
    found = []
    for each, saved, then, now in _outdated(lab, collection, case):
        causes = [text for name, text in CAUSES.items() if then.get(name) != now.get(name)]
        if then.get("revision") != now.get("revision"):
            causes.insert(0, changes(saved.finding.provenance["collection"], int(then["revision"])))
        found.append(Outdated(each.number, saved.number, saved.finding.item, tuple(causes)))
    return found


def recall(
    lab: Lab,
    *,
    collection: str | None = None,
    case: str | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> list[Recalled]:
    """Examine each outdated finding again, record the outcome, and flag its case if the answer would change."""
    due: dict[str, list[tuple[SavedFinding, Mapping[str, str]]]] = {}
    for each, saved, _, now in _outdated(lab, collection, case):
        due.setdefault(each.number, []).append((saved, now))
    recalled, count = list[Recalled](), sum(map(len, due.values()))
    for number, findings in due.items():
        rechecks: dict[int, dict[str, object]] = {}
        for saved, basis in findings:
            progress(len(recalled) / count, f"Case {number}, finding {saved.number}")
            answer, differences = _today(lab, saved, download)
            recalled.append(Recalled(number, saved.number, saved.finding.item, answer, differences))
            rechecks[saved.number] = {"basis": basis, "answer": answer, "differences": list(differences)}
        _record(lab, number, rechecks)
    return recalled


def renew_finding(
    lab: Lab,
    number: str,
    finding: int,
    *,
    amendment: str = "",
    seen: int | None = None,
    download: bool = True,
    progress: Progress = quiet,
) -> Case:
    """Save what today's references and software say of a finding's item, and withdraw the finding."""
    from exemplar.lab.examine.reproducing import examine_again

    now = load_case(lab, number)
    check_seen(now, seen)
    check_open(now, number, amendment)
    saved = now.finding(finding)
    result, examined = examine_again(lab, saved.finding, today=True, download=download, progress=progress)
    entries = keep_objects(lab, result, [(examined, examined.readings)], None, saved.description, saved.notes)
    data = {"findings": entries, "change": {"number": finding, "withdrawn": True}}
    with editing(lab, number, now.version):
        summary = f"finding {finding} was withdrawn, and {saved.finding.item} examined again"
        append(lab, number, "renew finding", summary, data, search_words(entries), amendment=amendment)
    return load_case(lab, number)


def uphold_finding(
    lab: Lab, number: str, finding: int, reason: str, *, amendment: str = "", seen: int | None = None
) -> Case:
    """Keep a flagged finding. The report gives today's answer beside it, with this reason."""
    if not (reason := reason.strip()):
        raise InputError("say why the finding stands although its answer would change")
    with editing(lab, number, seen):
        saved = load_case(lab, number).finding(finding)
        if not (saved.recheck and saved.flagged):
            raise InputError(f"finding {finding} is not flagged")
        data = {"rechecks": {finding: asdict(replace(saved.recheck, upheld=reason))}}
        summary = f"finding {finding} was upheld: {reason}"
        append(lab, number, "uphold finding", summary, data, [reason], amendment=amendment or reason)
    return load_case(lab, number)


def _outdated(
    lab: Lab, collection: str | None, case: str | None
) -> Iterator[tuple[Case, SavedFinding, Mapping[str, str], Mapping[str, str]]]:
    """Each with the basis on which it was last examined, and today's."""
    current, table = cache(lab.collection), cache(partial(current_table, lab))
    for each in _own_cases(lab, case):
        for saved in each.standing:
            made = saved.finding.provenance
            used: Collection | None = current(made["collection"]) if "collection" in made else None
            if collection is not None and (used is None or used.id != current(collection).id):
                continue
            kind = load_kind(made["kind"])
            then, now = software_then(made), software_of(kind, made.get("method"))
            if kind.tables and "settings" in made:
                then["tables"] = " ".join((made["settings"].get(t.name) or {}).get("sha256", "") for t in kind.tables)
                now["tables"] = " ".join(file.sha256 if (file := table(t.name)) else "" for t in kind.tables)
            if used:
                then["revision"], now["revision"] = str(made["revision"]), str(used.revision)
            if (last := saved.recheck.basis if saved.recheck else then) != now:
                yield each, saved, last, now


def _own_cases(lab: Lab, case: str | None) -> Iterator[Case]:
    lab.require("examiner")
    if case is None:
        with lab.database.connect() as connection:
            numbers = list(logs.case_actions(connection, ""))
    else:
        numbers = [load_case(lab, case).number]
    for start in range(0, len(numbers), CASES_AT_ONCE):
        yield from (each for each in load_cases(lab, numbers[start:][:CASES_AT_ONCE]) if each.status != "received")


def _changes(lab: Lab, collection: str, since: int) -> str:
    now = lab.collection(collection)
    with lab.database.connect() as connection:
        latest = range(now.revision, since, -1)[:CHANGES_NAMED]
        entries = [audit.entries(connection, collection=now.id, revision=each)[0][0] for each in latest]
    named = [f"{entry.action}: {entry.summary}" for entry in entries]
    if more := now.revision - since - len(named):
        named.append(f"{more:,} more")
    return f"The references in {now.name} have changed ({'; '.join(named)})."


def _today(lab: Lab, saved: SavedFinding, download: bool) -> tuple[str, tuple[str, ...]]:
    from exemplar.lab.examine.reproducing import finding_again

    try:
        again = finding_again(lab, saved.finding, today=True, download=download, progress=quiet)
    except InputError as error:
        return "None can be given", (f"The item can no longer be examined: {error}.",)
    return wording.headline(again), answer_changes(saved.finding, again)


def _record(lab: Lab, number: str, rechecks: dict[int, dict[str, object]]) -> None:
    with editing(lab, number):
        standing = {saved.number: saved.recheck for saved in load_case(lab, number).standing}
        rechecks = {finding: each for finding, each in rechecks.items() if finding in standing}
        news = []
        for finding, each in rechecks.items():
            if (last := standing[finding]) and last.differences == each["differences"]:
                each["upheld"] = last.upheld  # the examiner has seen this difference already
            elif each["differences"]:
                news.append(finding)
        if news:
            summary = f"examined again, and the answer would change for {wording.finding_numbers(news)}"
            append(lab, number, FLAG, summary, {"rechecks": rechecks})
        elif rechecks:
            summary = f"{wording.finding_numbers(list(rechecks))} examined again, with nothing new"
            append(lab, number, RECHECK, summary, {"rechecks": rechecks})
