"""Doubts about a wood collection that the engine cannot raise: blank images, and fields that overlap."""

from collections.abc import Sequence

import numpy as np

from exemplar.evidence.training import Fingerprints, copy_numbers
from exemplar.kinds.fingerprints import fingerprint_of
from exemplar.kinds.pictures import side_by_side
from exemplar.kinds.wood.duplicates import near_duplicates
from exemplar.kinds.wood.exhibits.finding import picture
from exemplar.kinds.wood.methods.scale import own_views
from exemplar.kinds.wood.reading import is_blank
from exemplar.records import Exhibit, Flag, Measurement

PAIRS_SHOWN = 6


def review(measurements: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    flags = [Flag(f"{each.item} is blank.", (each.id,), retire=True) for each in measurements if is_blank(each)]
    copies = copy_numbers(measurements, Fingerprints.of([fingerprint_of(each) for each in measurements]))
    distinct = [measurements[row] for row in np.unique(copies, return_index=True)[1].tolist()]
    distinct = [each for each in distinct if not is_blank(each)]
    if len(distinct) < 2:
        return flags, []
    features = np.array([each.features["views"][own_views(each)].mean(axis=0, dtype=np.float32) for each in distinct])
    originals = {later: earlier for earlier, later in reversed(near_duplicates(distinct, features))}
    exhibits: list[Exhibit] = []
    for later, earlier in sorted(originals.items()):
        pair = first, copy = distinct[earlier], distinct[later]
        reason = f"{copy.item} shows much the same field of view as {first.item}"
        if first.label == copy.label:
            flags.append(Flag(f"{reason}. A repeat adds nothing, and can flatter a validation.", (copy.id,), True))
        else:
            flags.append(Flag(f"{reason}, but is labelled {copy.label} and not {first.label}.", (first.id, copy.id)))
        if len(exhibits) < PAIRS_SHOWN:
            both = side_by_side([picture(each) for each in pair], [f"{each.label}\n{each.item}" for each in pair])
            exhibits.append(Exhibit(f"Near-duplicate: {copy.item}", both, f"{reason}."))
    return flags, exhibits
