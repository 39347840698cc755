"""What a case's report and a validation's report say."""

from dataclasses import dataclass
from pathlib import Path

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.kinds.base import Kind
from exemplar.lab import wording
from exemplar.lab.cases.cases import SIGN_OFF, SavedFinding, case
from exemplar.lab.cases.typesetting import Block, exhibit_blocks, facts, heading, notice, paragraphs, table, write_pdf
from exemplar.lab.examine.reproducing import saved_setup
from exemplar.lab.examine.validating import Validation, validation_of, validations
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.home import Lab
from exemplar.records import Finding, Progress, quiet
from exemplar.store import audit
from exemplar.store.collections import to_json

GENERAL_LIMITS = (
    "A finding holds the item against the collection's references, and says nothing of sources that are not in it.",
    "An error measured on the collection's own references may be higher for an item made or measured in another way.",
)
OF_THE_ITEM = ("measurements", "position")  # the rest of a provenance is of the examination


@dataclass(frozen=True)
class Grounds:
    """What a finding rests on."""

    references: str
    method: list[Block]
    error: list[Block]
    limits: list[Block]


def report(lab: Lab, number: str, file: str | Path, *, download: bool = True, progress: Progress = quiet) -> Path:
    """Write a case as a PDF. A method whose error has not been measured on these references is validated first."""
    found = case(lab, number)
    signed = found.events[-1] if found.events[-1].action == SIGN_OFF else None
    standing = [saved for saved in found.findings if not saved.withdrawn]
    examiners = dict.fromkeys(event.actor for event in found.events if event.action != SIGN_OFF)
    blocks = [
        facts(
            [
                ("Case", found.number),
                ("Title", found.title),
                ("Examined by", ", ".join(examiners)),
                (
                    "Review",
                    f"Signed off by {signed.data['reviewer']} on {wording.moment(signed.time)}" if signed else "",
                ),
                ("Notes", found.notes),
            ]
        ),
        *([] if signed else [notice("Draft", "No second person has signed this case off as it now stands.")]),
    ]
    if len(found.findings) > 1:
        verdicts = [
            {
                "Finding": each.number,
                "Item": each.finding.item,
                "Verdict": "withdrawn" if each.withdrawn else each.finding.verdict,
            }
            for each in found.findings
        ]
        blocks += table(verdicts)
    grounds: dict[str, Grounds] = {}  # the findings of one examination share theirs
    for done, saved in enumerate(standing):
        progress(done / len(standing), f"Finding {saved.number}")
        key = to_json({name: each for name, each in saved.finding.provenance.items() if name not in OF_THE_ITEM})
        if key not in grounds:
            grounds[key] = _grounds(lab, saved.finding, download, progress)
        blocks += _finding_blocks(lab, saved, grounds[key])
    blocks += [heading("Record of the case"), *table(wording.case_record(found))]
    progress(1, "Typesetting")
    return _write(lab, file, f"Examination report, case {found.number}", blocks)


def validation_report(lab: Lab, collection: str, number: int, file: str | Path) -> Path:
    """Write a stored validation, given by its `number`, as a PDF."""
    done = next((each for each in validations(lab, collection) if each.number == number), None)
    if done is None:
        raise InputError(f"the collection {collection} has no validation {number}")
    then = lab.collection(collection, done.revision)
    kind = load_kind(then.kind)
    method = kind.method(done.method)
    pairs = [
        (
            "Collection",
            f"{then.name}, revision {then.revision}: {then.measurements:,} references of {then.sources:,} sources",
        ),
        ("About the collection", then.note),
        ("Method", f"{done.method}. {method.summary}"),
        ("Origin", _citation(kind, done.method)),
        ("Settings", wording.settings_text(done.settings)),
        ("Run", f"by {done.actor} on {wording.moment(done.time)}"),
        ("Versions", ", ".join(f"{name} {version}" for name, version in done.versions.items())),
    ]
    blocks = [
        facts(pairs),
        heading("Measured error"),
        *_error_blocks(done),
        *exhibit_blocks(kept_exhibits(lab, done.exhibits)),
    ]
    blocks += [heading("Limits"), *paragraphs(*kind.limits, *GENERAL_LIMITS)]
    return _write(lab, file, f"Validation of {done.method} on {then.name}", blocks)


def _grounds(lab: Lab, finding: Finding, download: bool, progress: Progress) -> Grounds:
    made = finding.provenance
    kind = load_kind(made["kind"])
    if "collection" not in made:
        error = paragraphs("A comparison of pages uses no references, so no error was measured for this document.")
        return Grounds("", paragraphs(kind.comparison), error, paragraphs(*kind.comparison_limits))
    then, method = lab.collection(made["collection"], made["revision"]), kind.method(made["method"])
    return Grounds(
        f"{then.measurements:,}, from {then.sources:,} sources. {then.note}",
        paragraphs(f"{made['method']}: {method.summary}", _citation(kind, made["method"])),
        _measured_error(lab, finding, download, progress),
        paragraphs(*kind.limits, *GENERAL_LIMITS),
    )


def _finding_blocks(lab: Lab, saved: SavedFinding, grounds: Grounds) -> list[Block]:
    finding, candidates = saved.finding, wording.candidate_rows(saved.finding)
    pairs = [
        ("Question", wording.question(finding)),
        ("Item", saved.description),
        ("Saved", f"by {saved.actor} on {wording.moment(saved.time)}"),
        ("References", grounds.references),
    ]
    return [
        heading(f"Finding {saved.number}: {finding.item}"),
        facts(pairs),
        heading("Conclusion", 2),
        notice(wording.headline(finding), finding.reason),
        *paragraphs(*finding.statements),
        *table(candidates),
        *paragraphs(wording.PROBABILITY_NOTE if any("Probability" in row for row in candidates) else ""),
        *([heading("Examiner's notes", 2), *paragraphs(saved.notes)] if saved.notes else []),
        heading("Method", 2),
        *grounds.method,
        heading("Measured error", 2),
        *grounds.error,
        heading("Limits", 2),
        *grounds.limits,
        heading("Exhibits", 2),
        *exhibit_blocks(kept_exhibits(lab, saved.exhibits)),
        heading("What produced this finding", 2),
        facts(wording.provenance_rows(finding)),
    ]


def _citation(kind: Kind, name: str) -> str:
    cited = kind.method(name).citation
    if name != kind.default_method and cited:
        return f"Citation: {cited}"
    return "This is Exemplar's own method, and has not been published." + (
        f" It builds on other work. {cited}." if cited else ""
    )


def _measured_error(lab: Lab, finding: Finding, download: bool, progress: Progress) -> list[Block]:
    setup, then = saved_setup(lab, finding, download=download, progress=progress), finding.provenance["versions"]
    try:
        done = validation_of(setup)
    except InputError as error:
        unknown = f"How often this method is wrong on this collection is not known: {error}."
        return [notice("Not validated", f"{unknown} Weigh the conclusion accordingly.")]
    if (then["features"], then["method"]) == (str(setup.kind.version), str(setup.method.version)):
        return _error_blocks(done)
    later = "The method has changed since this finding was made, and these figures are of the later version."
    return [notice("Another version", later), *_error_blocks(done)]


def _error_blocks(validation: Validation) -> list[Block]:
    return [
        *paragraphs(wording.split_statement(validation)),
        *table(wording.figure_rows(validation)),
        *paragraphs(wording.figure_notes(validation)),
    ]


def _write(lab: Lab, file: str | Path, title: str, blocks: list[Block]) -> Path:
    with lab.database.connect() as connection:
        number, head = audit.head(connection)
    write_pdf(lab, Path(file), title, f"Made with Exemplar at audit entry {number}, hash {head[:32]}", blocks)
    return Path(file)
