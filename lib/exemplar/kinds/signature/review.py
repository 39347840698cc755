"""References that a curator should look at: copies, strays, poor scans, and writers with too few."""

from collections.abc import Iterator

import numpy as np

from exemplar.evidence.ratios.claims import LEAST_REFERENCES
from exemplar.evidence.ratios.rounds import by_label
from exemplar.kinds.signature.checks import second_hand
from exemplar.kinds.signature.methods.strokes import variation
from exemplar.kinds.signature.writers import Writer, writer_of, writings
from exemplar.records import Flag, References

STRAY = 0.3  # below the writer's median score; a typical imitation lies this far down


def review(references: References) -> list[Flag]:
    return [
        flag for label, own in sorted(by_label(references.select()).items()) for flag in _flags(writer_of(label, own))
    ]


def _flags(writer: Writer) -> Iterator[Flag]:
    for copy, original in writer.copies:
        reason = f"{copy.item} lies almost exactly over {original.item}, so it adds nothing about {writer.label}."
        yield Flag(reason, (copy.id,), retire=True)
    for each in writer.unusable:
        if each.features["doubtful"]:
            region = ",".join(map(str, each.features["region"].tolist()))
            reason = f"{each.item} is not used until its region is confirmed. Accept if {region} holds the signature."
            yield Flag(reason, (each.id,), edits={each.id: {"region": region}})
        else:
            yield Flag(f"{each.item} is too coarse to be used. Scan it again at 300 dpi.", (each.id,), retire=True)
    if len(writer.known) < LEAST_REFERENCES:
        reason = f"{writer.label} needs at least {LEAST_REFERENCES} distinct genuine signatures for any verdict."
        yield Flag(reason, tuple(sorted(each.id for each in (*writer.enrolled, *writer.false))))
        return
    scores = variation(writings(writer.known)).own
    low = np.flatnonzero(scores < np.median(scores) - STRAY).tolist()
    for stray in second_hand(writer) or [writer.known[row] for row in low]:
        reason = f"{stray.item} is unlike the other signatures of {writer.label}. Check its writer and its region."
        yield Flag(reason, (stray.id,))
