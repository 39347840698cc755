"""The pages of a document, grouped by paper."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from exemplar.kinds.paper.marks import Floats, is_scan
from exemplar.kinds.paper.scans.likeness import weigh_pairs
from exemplar.records import Exhibit, Finding, Measurement, Verdict

DIFFERENT = -3.0  # each page must have a clear mark that the other lacks
SAME = 3.0  # needs three marks that agree


def compare(pages: Sequence[Measurement]) -> Finding:
    """Pages are numbered in the order given, and group 1 is the paper of most pages."""
    causes = {index: cause for index, page in enumerate(pages) if (cause := _unusable(page))}
    usable = [index for index in range(len(pages)) if index not in causes]
    groups: dict[int, int] = {}
    doubtful: list[int] = []
    if usable:
        weights, agree = weigh_pairs([pages[index].features for index in usable])
        labels = _group(weights, agree)
        for row, index in enumerate(usable):
            fellows = (labels == labels[row]) & (np.arange(len(usable)) != row)
            if not labels[row]:
                causes[index] = "it shows too few marks to tell which paper it is"
                continue
            groups[index] = int(labels[row])
            if fellows.any() and weights[row, fellows].mean() < SAME:
                doubtful.append(index)
    verdict, reason = _conclude(groups, doubtful, len(pages))
    statements = [
        f"{name_pages([index for index in causes if causes[index] == cause]).capitalize()}: set apart, which is no "
        f"sign of another paper. Cause: {cause.rstrip('.')}."
        for cause in dict.fromkeys(causes.values())
    ]
    if verdict == "no match":
        statements.append("Different paper does not by itself show that a page was swapped: a tray can hold two reams.")
    if doubtful:
        statements.append(f"Few marks hold {name_pages(doubtful)} in the same group as other pages.")
    if len(groups) > len(set(groups.values())):
        statements.append("Pages of one group show the same forming fabric, which many lots and reams can share.")
    rows = [
        {"item": page.item, "page": index + 1, "group": groups.get(index)}
        | ({"cause": causes[index]} if index in causes else {})
        for index, page in enumerate(pages)
    ]
    names = list(dict.fromkeys(page.files["file"].name if page.files else page.item for page in pages))
    item = ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more files"
    return Finding(item, verdict, reason, details={"pages": rows}, statements=tuple(statements))


def compare_exhibits(pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
    from exemplar.kinds.paper.scans.compare_charts import page_exhibits

    return page_exhibits(pages, [row["group"] for row in finding.details["pages"]])


def name_pages(indices: Sequence[int]) -> str:
    """Such as "pages 1, 2 and 4 to 9", from indices that start at 0."""
    parts: list[str] = []
    for _, pairs in groupby(enumerate(sorted(indices)), lambda pair: pair[1] - pair[0]):
        run = [str(index + 1) for _, index in pairs]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"pages {listed}" if len(indices) > 1 else f"page {listed}"


def _unusable(page: Measurement) -> str:
    if not page.features:
        return page.columns.get("error", "it could not be read")
    if not is_scan(page.features):
        return "it is a sensor's reading, not a scan"
    return "" if len(page.features["points"]) else "it shows no marks; was it scanned in transmitted light?"


def _group(weights: Floats, agree: NDArray[np.int64]) -> NDArray[np.int64]:
    """A group for each page, from 1 by size; 0 for a page whose marks cannot place it."""
    counts = np.diag(agree)
    # A page with one or two marks, all among those of a richer page, goes last: it must not join two papers.
    poorer = (counts <= 2) & ((agree == counts[:, None]) & (counts[:, None] < counts)).any(axis=1)
    rich = np.flatnonzero(~poorer)
    labels = np.zeros(len(weights), np.int64)
    labels[rich] = 1
    if len(rich) > 1:
        bounded = np.maximum(weights[np.ix_(rich, rich)], 2 * DIFFERENT)  # so that one pair cannot outvote the rest
        distances = squareform(weights.max() - bounded, checks=False)
        labels[rich] = fcluster(linkage(distances, "average"), weights.max() - DIFFERENT, "distance")
    members = [rich[labels[rich] == label] for label in range(1, labels.max() + 1)]
    for row in np.flatnonzero(poorer):
        fits = [each for each in members if weights[row, each].max() > 0]
        if len(fits) == 1 and (counts[row] == 2 or counts[fits[0]].max() <= 2):
            labels[row] = labels[fits[0][0]]
    ranks = {label: rank for rank, (label, _) in enumerate(Counter(labels[labels > 0].tolist()).most_common(), 1)}
    return np.array([ranks.get(label, 0) for label in labels])


def _conclude(groups: dict[int, int], doubtful: Sequence[int], page_count: int) -> tuple[Verdict, str]:
    papers = [[index for index in groups if groups[index] == group] for group in sorted(set(groups.values()))]
    if len(groups) < 2:
        return "inconclusive", "Fewer than two pages show marks that can be compared."
    if len(papers) == 2:
        odd, rest = name_pages(papers[1]).capitalize(), name_pages(papers[0])
        return "no match", f"{odd} {'are' if len(papers[1]) > 1 else 'is'} on different paper from {rest}."
    if len(papers) > 2:
        return "no match", f"The pages are on {len(papers)} different papers: {'; '.join(map(name_pages, papers))}."
    named = name_pages(papers[0])
    if doubtful:
        return "inconclusive", f"Nothing sets {named} apart, but too few marks agree to say that they are one paper."
    if len(groups) < page_count:
        return "inconclusive", f"{named.capitalize()} show the same marks, but not every page could be compared."
    return "match", f"All {page_count} pages show the same marks."
