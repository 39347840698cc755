"""Whether questioned objects are alike. A distance gives a verdict only once something has given it a scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from exemplar.evidence.rates import Rates
from exemplar.evidence.shortlists.limits import FEWEST_SOURCES, FEWEST_SPECIMENS, upper_limit
from exemplar.evidence.training import Floats, Indices, Training, components
from exemplar.evidence.wording import counted, joined, listed
from exemplar.records import Finding, Measurement, Tone, Verdict

RATES = Rates.of({})
UNSCALED = (
    "Nothing shows how large a difference matters, so there is no verdict. Name a collection of such objects, or give "
    f"{FEWEST_SPECIMENS // 2} or more readings of each with its name as their specimen."
)


@dataclass(frozen=True)
class Scale:
    alike: float = -np.inf  # the greatest mean distance of a match
    different: float = np.inf  # objects differ if even their closest readings are farther apart
    alike_means: str = ""  # each completes "They ..."
    different_means: str = ""
    basis: str = UNSCALED


def collection_scale(distances: Floats, training: Training) -> Scale:
    """From the distances between references: of one source, and of each source's nearest look-alike."""
    y, specimens, count = training.y, training.specimens, len(training.labels)
    rows, others = np.nonzero((y[:, None] == y) & (specimens[:, None] != specimens))
    if (held := len(np.unique(specimens[rows]))) < FEWEST_SPECIMENS:
        return Scale(basis=f"A scale needs {FEWEST_SPECIMENS} reference specimens whose source has another specimen.")
    different = upper_limit(distances[rows, others], specimens[rows], RATES.lead)
    means = np.column_stack([distances[:, y == source].mean(axis=1) for source in range(count)])
    nearest = np.where(y[:, None] == np.arange(count), np.inf, means).min(axis=1)
    alike = min(-upper_limit(-nearest, y, RATES.near), different) if count >= FEWEST_SOURCES else -np.inf
    few = f"A match needs a collection of {FEWEST_SOURCES} sources or more." if count < FEWEST_SOURCES else ""
    return Scale(
        alike,
        different,
        "are more alike than the collection's closest sources are to each other",
        "differ more than specimens of one source do",
        joined(f"The scale was set on {held:,} reference specimens of {counted(count, 'source')}.", few),
    )


def replicate_scale(distances: Floats, objects: Indices) -> Scale:
    """From the distances between readings of one object. benchmarks/spectrum.py measures how often it errs."""
    rows, others = np.nonzero((objects[:, None] == objects) & ~np.eye(len(objects), dtype=bool))
    if (count := len(np.unique(rows))) < FEWEST_SPECIMENS or np.bincount(objects).min() < 2:
        return Scale()
    within = distances[rows, others]
    return Scale(
        float(np.min(np.bincount(objects[rows], within) / np.bincount(objects[rows]))),
        float(within.max()),
        "differ no more than readings of one of them do",
        "differ more than readings of one of them do",
        f"The scale was set on {count} replicate readings. Those show how well the objects can be told apart, but not "
        "how much one source varies, nor how many sources are alike.",
    )


def comparison(
    pages: Sequence[Measurement],
    names: Sequence[str],
    objects: Indices,
    distances: Floats,
    instruments: Sequence[str],
    scale: Scale,
) -> Finding:
    """`objects`, `distances` and `instruments` are of the pages that have features."""
    pairs, mixed = dict[tuple[int, int], Verdict](), False
    for pair in combinations(range(len(names)), 2):
        between = distances[np.ix_(*(objects == each for each in pair))]
        same_instrument = len(set(np.take(instruments, np.flatnonzero(np.isin(objects, pair))))) == 1
        if between.min() > scale.different:
            pairs[pair], mixed = ("no match", mixed) if same_instrument else ("inconclusive", True)
        else:
            pairs[pair] = "match" if between.mean() <= scale.alike else "inconclusive"
    apart = [f"{names[a]} and {names[b]}" for (a, b), verdict in pairs.items() if verdict == "no match"]
    verdict: Verdict = "inconclusive"
    tone: Tone = "open"
    headline, reason = "They can be neither matched nor told apart", ""
    if not pairs:
        reason = "These are all readings of one specimen, so there is nothing to compare it with."
    elif apart:
        verdict, tone, headline = "no match", "alarm", "They are not all alike" if len(names) > 2 else "They differ"
        reason = f"These {scale.different_means}: {'; '.join(apart[:5])}{'; and more' if apart[5:] else ''}."
    elif mixed:
        reason = "They differ, but they were measured on different instruments, which alone could explain that."
    elif set(pairs.values()) == {"match"} and len(objects) == len(pages):
        verdict, tone, headline = "match", "sound", "They cannot be told apart"
        reason = f"{listed(names)} {scale.alike_means}."
    elif scale.different < np.inf:
        reason = "They are not different enough to be told apart, and not all alike enough for a match."

    groups = components(len(names), (pair for pair, each in pairs.items() if each != "no match"))
    of_pages = iter((groups[objects] + 1).tolist())
    rows = [
        {
            "item": each.item,
            "page": page,
            "group": next(of_pages) if each.features and scale.different < np.inf else None,
        }
        for page, each in enumerate(pages, 1)
    ]
    judged = [{"first": names[a], "second": names[b], "verdict": each} for (a, b), each in pairs.items()]
    details = {"pages": rows, "pairs": judged}
    return Finding(listed(names), verdict, joined(reason, scale.basis), details=details, headline=headline, tone=tone)
