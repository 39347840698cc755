"""Whether questioned signatures are one and the same piece of writing. This needs no references."""

from collections.abc import Sequence

from exemplar.evidence.training import components
from exemplar.evidence.wording import joined, listed
from exemplar.kinds.signature.overlay import COPY_GAP, Overlay, copies_among
from exemplar.kinds.signature.reading.writing import is_coarse
from exemplar.kinds.signature.wording import PASTED, resizing
from exemplar.kinds.signature.writers import writings
from exemplar.records import Finding, Measurement

WHO_SIGNED = "This says nothing of who signed. For that, verify each against the writer's references."


def twins_of(signatures: Sequence[Measurement]) -> list[Overlay | None]:
    return copies_among(writings(signatures), COPY_GAP)


def compare(pages: Sequence[Measurement]) -> Finding:
    """`match` says that all are copies of one. Others are not `no match`, which would be read as two writers."""
    signatures = [each for each in pages if each.features]
    twins = twins_of(signatures)
    groups = components(len(signatures), [(row, twin.index) for row, twin in enumerate(twins) if twin]).tolist()
    found = iter(zip(groups, twins, strict=True))
    rows = []
    for number, each in enumerate(pages, 1):
        group, twin = next(found) if each.features else (None, None)
        place = {"item": each.item, "page": each.part or number, "group": None if group is None else group + 1}
        rows.append({**place, "same_as": twin and signatures[twin.index].item})
    said = [
        f"{each.item} lies almost exactly over {signatures[twin.index].item}"
        f"{resizing(each, signatures[twin.index], twin.scale)}."
        for row, (each, twin) in enumerate(zip(signatures, twins, strict=True))
        if twin and not ((back := twins[twin.index]) and back.index == row and row < twin.index)
    ]
    unsure = [
        each.item
        for each, twin in zip(signatures, twins, strict=True)
        if not twin and (each.features["doubtful"] or is_coarse(each))
    ]
    doubt = (
        f"A copy may have been missed in {listed(unsure)}: mark the signature, on a scan of 300 dpi." if unsure else ""
    )
    name, details = listed([each.item for each in pages]), {"pages": rows}
    if len(signatures) < 2:
        reason = "A comparison needs at least two signatures that can be measured."
        return Finding(name, "inconclusive", reason, details=details, headline="There is nothing to compare")
    if not said:
        reason = joined("None lies over another after shifting, turning and stretching.", doubt, WHO_SIGNED)
        headline = "It is not settled whether one is a copy" if unsure else "No signature here is a copy of another"
        return Finding(name, "inconclusive", reason, details=details, headline=headline)
    all_one = len(set(groups)) == 1 and len(signatures) == len(pages)
    meaning = (
        "Nobody signs twice alike, so unless they are scans of one sheet, at least one was pasted or traced. Examine "
        "the originals."
    )
    return Finding(
        name,
        "match" if all_one else "inconclusive",
        joined(*said, meaning, doubt, WHO_SIGNED),
        details=details,
        headline=f"{'These' if all_one else 'Some of these'} are copies of one and the same signature",
        tone="alarm",
        checks=(PASTED,),
    )
