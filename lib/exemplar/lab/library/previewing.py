"""How an import would be understood, before anything is stored."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from exemplar.errors import InputError
from exemplar.lab.home import Lab
from exemplar.lab.intake import Paths
from exemplar.lab.library.importing import read_references, target
from exemplar.lab.library.importing.planning import make_plan
from exemplar.lab.stated import ASSUMED, INSTRUMENT, PART
from exemplar.readers.tables import find_blocks

SHOWN = 20


@dataclass(frozen=True)
class ImportPreview:
    new: int
    duplicates: int
    sources: int
    notes: tuple[str, ...]
    columns: list[dict[str, str]]  # heading, meaning, and a first value as it was understood
    rows: list[dict[str, str]]  # the first few measurements
    changes: bool = True  # whether it would add a reference, or a detail of a source


def preview_import(
    lab: Lab, collection: str, paths: Paths, *, kind: str | None = None, columns: Mapping[str, object] | None = None
) -> ImportPreview:
    arrivals = read_references(lab, found := target(lab, collection, kind), paths, columns or {}, staged=False)
    intake, plan, word = arrivals.intake, make_plan(lab, found, arrivals), arrivals.kind.source_word
    meanings = {
        **intake.kind.meanings,
        "label": f"The {word} that it is from",
        "specimen": "The physical object measured",
        "file": "The measurement's file",
        "side": "The side measured",
        INSTRUMENT.name: "The instrument that measured it",
        **{each.name: each.label for each in intake.kind.yes_no_columns},
        PART: "The row or page of the file",
        **{option.name: option.label for option in intake.kind.columns},
        **{option.name: f"{option.label} of the {word}" for option in intake.kind.source_columns},
    }
    first: dict[str, str] = {}
    sample = [*arrivals.first, *arrivals.last, *arrivals.details[:SHOWN]]
    for each in sample:
        first = {**each.columns, **first}
    headings = {name: name for name in first if name != ASSUMED}
    if described := next((each for each in arrivals.unmeasured.values()), None):
        first["file"] = described.file.name
    for file in dict.fromkeys(intake.tables[:1] + intake.tables[-1:]):
        with suppress(InputError):
            if table := next(
                find_blocks(
                    file,
                    intake.stated,
                    is_header=lambda names: bool({"label", "file"} & set(names)),
                    rename=intake.kind.rename_column,
                )
                or iter(()),
                None,
            ):
                headings |= dict(zip(table.names, table.headers, strict=True))
    values = [heading for name, heading in headings.items() if name not in first and name not in meanings]
    understood = [
        {"Heading": heading, "Understood as": meanings.get(name, "A note"), "First value": first.get(name, "")}
        for name, heading in headings.items()
        if name in first or name in meanings
    ]
    if values:
        span = values[0] if len(values) == 1 else f"{values[0]} … {values[-1]} ({len(values):,} columns)"
        meaning = "Measured values" if any(each.features for each in sample) else "Empty"
        understood.append({"Heading": span, "Understood as": meaning, "First value": ""})
    rows = [{**each.columns, "item": each.item} for each in (arrivals.first or arrivals.details)[:SHOWN]]
    labels = {key[0] for key in arrivals.descriptions} | {each.label for each in arrivals.details}
    return ImportPreview(
        plan.added, plan.duplicates, len(labels), plan.notes, understood, rows, bool(plan.added or plan.sources)
    )
