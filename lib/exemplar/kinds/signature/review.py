"""References that a curator should look at: copies, strays, and writers with too few."""

import numpy as np

from exemplar.kinds.signature.directions import stroke_profile
from exemplar.kinds.signature.writers import LEAST_REFERENCES, by_writer, writer_of
from exemplar.records import Flag, References

STRAY = 0.35  # below the writer's median score; a typical imitation lies this far down


def review(references: References) -> list[Flag]:
    flags = []
    for label, own in by_writer(references.select()).items():
        writer = writer_of(label, own)
        for copy, original in writer.copies:
            reason = f"{copy.item} lies almost exactly over {original.item}, so it adds nothing about {label}."
            flags.append(Flag(reason, (copy.id,), retire=True))
        if len(writer.genuine) < LEAST_REFERENCES:
            reason = f"{label} needs at least {LEAST_REFERENCES} distinct genuine signatures for any verdict."
            flags.append(Flag(reason, tuple(each.id for each in own)))
            continue
        scores = stroke_profile(writer.writings).own
        for place in np.flatnonzero(scores < np.median(scores) - STRAY).tolist():
            stray = writer.genuine[place]
            reason = f"{stray.item} is unlike the other signatures of {label}. Check its writer and its region."
            flags.append(Flag(reason, (stray.id,)))
    return flags
