"""A validation's report."""

from pathlib import Path

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.cases.approvals import approvals
from exemplar.lab.cases.profile import profile
from exemplar.lab.cases.reports.blocks import bullets, exhibit_blocks, facts, heading
from exemplar.lab.cases.reports.grounds import GENERAL_LIMITS, describe_method, error_blocks
from exemplar.lab.cases.reports.typesetting import typeset
from exemplar.lab.examine.validating import validations
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.home import Lab
from exemplar.records import MeasuredError
from exemplar.store.files import replacing


def validation_report(lab: Lab, collection: str, number: int, file: str | Path) -> Path:
    """Write a stored validation, given by its `number`, as a PDF."""
    done = next((each for each in validations(lab, collection) if each.number == number), None)
    if done is None:
        raise InputError(f"the collection {collection} has no validation {number}")
    then = lab.collection(collection, done.revision)
    kind = load_kind(then.kind)
    size = f"{then.measurements:,} references of {then.sources:,} {kind.source_plural}"
    approved = [each for each in approvals(lab, collection) if each.validation == number]
    pairs = [
        ("Collection", f"{then.name}, revision {then.revision}: {size}"),
        ("About the collection", then.note),
        ("Method", " ".join([f"{done.method}.", *describe_method(kind, done.method)])),
        ("Settings", wording.settings_text(done.settings)),
        ("Run", f"by {done.actor} on {wording.moment(done.time)}"),
        *(("Approved", f"by {each.actor} on {wording.moment(each.time)}. {each.comment}") for each in approved),
        ("Versions", wording.versions_text(done.versions)),
    ]
    blocks = [
        facts(pairs),
        *error_blocks(MeasuredError(done.figures, wording.split_statement(done))),
        *exhibit_blocks(kept_exhibits(lab, done.exhibits)),
        heading("Limits"),
        bullets([*kind.limits, *GENERAL_LIMITS]),
    ]
    pdf = typeset(lab, f"Validation of {done.method} on {then.name}", f"Validation {number}", profile(lab), blocks)
    with replacing(Path(file)) as partial:
        partial.write_bytes(pdf)
    return Path(file)
