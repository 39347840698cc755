"""What makes a score mislead, whatever the method: copies, doubtful regions, coarse scans and mixed references."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from exemplar.evidence.checks import Check
from exemplar.evidence.ratios.claims import Noticed
from exemplar.evidence.wording import listed
from exemplar.kinds.signature.methods.strokes import variation
from exemplar.kinds.signature.overlay import Overlay, best_overlay, copies_among
from exemplar.kinds.signature.reading.writing import Writing, is_coarse
from exemplar.kinds.signature.wording import COPIED, PASTED, UNCONFIRMED, resizing
from exemplar.kinds.signature.writers import MOST_REFERENCES, Writer, is_usable, writings
from exemplar.records import Measurement

# Set by `benchmarks/signature_faults.py` on the calibration writers.
STRANGERS = 0.8  # the mean distance between two groups of references, from which they may be by two hands
APART = 1.15  # and how many times the distance within the groups that must be
LEAST_GROUP = 0.25  # of the references; fewer hardly move a score


def notice(questioned: Sequence[Measurement], writer: Writer) -> list[Noticed]:
    shared, enrolled, noticed = list(_of_references(writer)), writings(writer.enrolled), []
    twins = copies_among(
        writings(questioned), writer.tracing_gap, lambda a, b: _one_sheet(questioned[a], questioned[b])
    )
    for item, twin in zip(questioned, twins, strict=True):
        overlay = best_overlay(Writing.of(item), enrolled)
        copied = writer.enrolled[overlay.index].item if overlay.gap < writer.tracing_gap else None
        other = questioned[twin.index] if twin else None
        checks = [_copied(copied)] if copied else []
        checks += [_pasted(item, other, twin)] if twin and other else []
        details = {"copy_of": copied, "same_as": other and other.item, "region": item.features["region"].tolist()}
        noticed.append(Noticed([*checks, *_of_scan(item), *shared], details, [other] if other else []))
    return noticed


def _one_sheet(one: Measurement, other: Measurement) -> bool:
    """Whether they are two files of one specimen, or one page that was given twice."""
    if one.file == other.file:
        return one.part == other.part and np.array_equal(one.features["region"], other.features["region"])
    return bool(one.specimen) and one.specimen == other.specimen


def _copied(reference: str) -> Check:
    reason = (
        f"This is a likely tracing or copy: it lies almost exactly over the reference {reference}, and nobody signs "
        "twice alike. One may have been made from the other, or both may be scans of one signature. Examine the "
        "originals."
    )
    return Check.declining(COPIED, reason)


def _pasted(item: Measurement, other: Measurement, overlay: Overlay) -> Check:
    reason = (
        f"This is a likely tracing or copy: it lies almost exactly over the questioned signature {other.item}"
        f"{resizing(item, other, overlay.scale)}, and nobody signs twice alike. Unless both are scans of one sheet, at "
        "least one was pasted or traced. Examine the originals."
    )
    return Check(PASTED, reason, bars_match=True)


def _of_scan(item: Measurement) -> Iterator[Check]:
    region = f"{','.join(map(str, item.features['region'].tolist()))} (left, top, right, bottom, in pixels)"
    if item.features["doubtful"]:
        reason = (
            f"No region was marked, and it is doubtful whether the suggested region {region} holds one whole "
            "signature, and the one in question. Look at the page, then confirm that region or mark another."
        )
        yield Check.declining(UNCONFIRMED, reason)
    elif item.features["crowded"]:
        reason = (
            f"No region was marked, and the suggested region {region} has print in or beside it, which can spoil a "
            "fit. Nothing is excluded until you have checked the ink that was measured, and confirmed the region."
        )
        yield Check(UNCONFIRMED, reason, bars_exclusion=True)
    elif item.features["chosen"]:
        reason = (
            f"No region was marked and the page holds other writing, so the suggested region {region} was measured. "
            "Check in the pictures that it holds the signature and nothing else."
        )
        yield Check("suggested region", reason)
    if is_coarse(item):
        reason = (
            f"The scan is too coarse: the signature is {item.features['size_px'].max():.0f} pixels across, and its "
            "strokes run together. Scan it at 300 dpi."
        )
        yield Check.declining("too coarse", reason)


def _of_references(writer: Writer) -> Iterator[Check]:
    if not all(map(is_usable, writer.known)):
        reason = f"Each reference of {writer.label} is too coarse or has an unconfirmed region. Review the collection."
        yield Check.declining("unusable references", reason)
    elif writer.unusable:
        names = listed(sorted(each.item for each in writer.unusable))
        yield Check(
            "references left out",
            f"References that are too coarse or have an unconfirmed region were left out: {names}.",
        )
    if strays := second_hand(writer):
        reason = (
            f"The references of {writer.label} disagree: {listed(sorted(each.item for each in strays))} "
            f"{'is' if len(strays) == 1 else 'are'} as unlike the others as another person's signature would be. Check "
            "that they are all by one writer, in one style, and marked correctly."
        )
        yield Check.declining("references disagree", reason)
    if len(writer.enrolled) > MOST_REFERENCES:
        reason = f"Of {len(writer.enrolled):,} genuine references, a sample of {MOST_REFERENCES} was used."
        yield Check("references sampled", reason)
    if writer.copies:
        names = "; ".join(f"{copy.item} of {original.item}" for copy, original in writer.copies)
        yield Check("copies among references", f"References that are copies of another were counted once: {names}.")


def second_hand(writer: Writer) -> list[Measurement]:
    """The smaller of two groups of references that are each alike, and strangers to each other."""
    distances, best, found = variation(writings(writer.known)).distances, APART, []
    count = len(distances)
    if count < 3:
        return []
    for one, other in combinations(range(count), 2):  # each pair in turn seeds the two groups
        side = distances[one] < distances[other]
        across = side[:, None] != side
        between, within = distances[across].mean(), distances[~across].sum() / ((~across).sum() - count)
        smaller = side if 2 * side.sum() <= count else ~side
        if smaller.mean() >= LEAST_GROUP and between > STRANGERS and between / within > best:
            best, found = between / within, [writer.known[row] for row in np.flatnonzero(smaller).tolist()]
    return found
