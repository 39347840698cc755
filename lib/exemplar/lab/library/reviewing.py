"""Doubts about a collection, for its curator to accept or dismiss."""

from dataclasses import dataclass

from exemplar.lab.examine.fitting import Setup
from exemplar.lab.exhibits import Frozen, freeze
from exemplar.lab.home import Lab
from exemplar.lab.library.curating import edit, retire
from exemplar.records import Flag, Progress, quiet


@dataclass(frozen=True)
class Review:
    revision: int
    flags: list[Flag]
    exhibits: list[Frozen]


def review(lab: Lab, collection: str, *, download: bool = True, progress: Progress = quiet) -> Review:
    """Outliers, near-duplicates, likely mislabels and split sources, as the kind finds them. Changes nothing."""
    lab.require("curator")
    setup = Setup(lab, lab.collection(collection), download=download, progress=progress)
    progress(0, "Looking for doubtful references")
    flags, exhibits = setup.kind.review(setup.references)
    return Review(setup.collection.revision, flags, [freeze(exhibit) for exhibit in exhibits])


def accept(lab: Lab, collection: str, flag: Flag, *, seen: int | None = None) -> None:
    """Make the mend that a flag offers."""
    if flag.retire:
        retire(lab, collection, flag.ids, reason=flag.reason, seen=seen)
    else:
        edit(lab, collection, flag.edits, seen=seen)
