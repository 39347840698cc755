"""References that an earlier release stored, and whose files are no longer read as they were."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from exemplar.lab.wording.text import listed, sentence
from exemplar.records import Flag
from exemplar.store.files import replacing

MOST_NAMED = 5  # references or sources in one sentence


@dataclass(frozen=True)
class Doubt:
    id: int
    label: str
    file: str
    cause: str
    kept: bool  # it is used with the values that it was stored with; otherwise it is left out


def doubt_statements(doubts: Sequence[Doubt]) -> list[str]:
    """For each finding that rests on the collection."""
    found = []
    if lost := [each for each in doubts if not each.kept]:
        found.append(
            f"Left out, as no longer readable: {_named(lost)}. An item from there may be missed or wrongly excluded. "
            "The Library's review gives the causes."
        )
    if kept := [each for each in doubts if each.kept]:
        found.append(
            f"Used as an earlier release read them, which this one would not: {_named(kept)}. "
            "The Library's review gives the causes."
        )
    return found


def packing_note(doubts: Sequence[Doubt]) -> str:
    """Another home reads only the files, and so would not get the values that these have here."""
    return f"Not packed, as no longer read as when stored: {_named(doubts)}." if doubts else ""


def keep_doubts(doubts: Sequence[Doubt], model: Path) -> None:
    """Beside a model, since an examination that finds it fitted loads no references."""
    if doubts:
        with replacing(model.with_suffix(".json")) as partial:
            partial.write_text(json.dumps([astuple(each) for each in doubts]), encoding="ascii")
    else:
        model.with_suffix(".json").unlink(missing_ok=True)


def kept_doubts(model: Path) -> list[Doubt]:
    path = model.with_suffix(".json")
    return [Doubt(*each) for each in json.loads(path.read_bytes())] if path.exists() else []


def doubt_flags(doubts: Sequence[Doubt]) -> list[Flag]:
    """One for each file and cause. Accepting it retires the references."""
    ids: dict[str, list[int]] = {}
    for each in doubts:
        use = "is used with the values that an earlier release read" if each.kept else "is left out of every finding"
        ids.setdefault(sentence(f"What was stored from {each.file} {use}: {each.cause}"), []).append(each.id)
    return [Flag(reason, tuple(each), retire=True) for reason, each in ids.items()]


def _named(doubts: Sequence[Doubt]) -> str:
    ids, labels = sorted(each.id for each in doubts), sorted({each.label for each in doubts})
    return f"reference{'s' * (len(ids) > 1)} {_some(ids)}, of {_some(labels)}"


def _some(names: Sequence[object]) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more:,} more"] if more > 0 else names)
