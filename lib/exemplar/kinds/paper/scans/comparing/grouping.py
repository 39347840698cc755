"""From the likeness of pages to groups: faces into surfaces, and surfaces into papers.

Reflected light sees one face of a sheet, and a twin-wire machine marks the two faces with different fabrics. So one
paper can have two surfaces, and only a sheet that was seen from both sides shows which belong together.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from exemplar.kinds.paper.marks import Floats, is_scan
from exemplar.kinds.paper.scans.columns import DUPLEX
from exemplar.kinds.paper.scans.comparing.likeness import DIFFERENT, SAME, weigh
from exemplar.kinds.paper.scans.comparing.views import REFLECTED, Views
from exemplar.records import Measurement

WITNESSES = 6  # faces that speak for a cluster


@dataclass(frozen=True)
class Paper:
    pages: list[int]
    surfaces: int
    whole: bool  # some sheet of it was seen from both sides, or with light passing through


@dataclass(frozen=True)
class Grouping:
    papers: list[Paper]  # that of most pages first; a page in none has too few marks to place it
    doubtful: list[int]  # pages that nothing sets apart, but that few marks hold in their group


def group_pages(pages: Sequence[Measurement], usable: Sequence[int]) -> Grouping:
    """Only the pages at the `usable` indices have marks."""
    if not usable:
        return Grouping([], [])
    keys = _sheet_keys(pages)
    by_face: defaultdict[object, list[int]] = defaultdict(list)
    for index in usable:
        by_face[index if is_scan(pages[index].features) else keys[index]].append(index)
    faces = list(by_face.values())  # the pages of each: one scan, or a sensor's readings of one specimen
    views = Views.of([[pages[index].features for index in face] for face in faces])
    surface_of, doubtful = _find_surfaces(views)
    sheets: defaultdict[object, list[int]] = defaultdict(list)
    for row, face in enumerate(faces):
        sheets[keys[face[0]]].append(row)
    shown = {key: frozenset(surface_of[row] for row in rows if row in surface_of) for key, rows in sheets.items()}
    kinds = set(shown.values()) - {frozenset()}
    fullest = [each for each in kinds if not any(each < other for other in kinds)]
    members: defaultdict[frozenset[int], list[int]] = defaultdict(list)
    whole = set()
    for key, rows in sheets.items():
        fits = [each for each in fullest if shown[key] <= each]
        if shown[key] and len(fits) == 1:
            members[fits[0]] += [index for row in rows for index in faces[row]]
            if sum(row in surface_of and row not in doubtful for row in rows) > 1 or _usual(views) != REFLECTED:
                whole.add(fits[0])
    papers = [Paper(sorted(indices), len(kind), kind in whole) for kind, indices in members.items()]
    papers.sort(key=lambda paper: (-len(paper.pages), paper.pages[0]))
    grouped = {index for paper in papers for index in paper.pages}
    return Grouping(papers, sorted(grouped & {index for row in doubtful for index in faces[row]}))


def _sheet_keys(pages: Sequence[Measurement]) -> list[object]:
    """Equal for the pages of one sheet.

    A specimen alone joins only a sensor's readings. A whole document often has one, and must not become one sheet.
    """
    keys: list[object] = []
    seen: Counter[object] = Counter()
    for index, page in enumerate(pages):
        duplex = page.columns.get(DUPLEX.name, "").casefold() == "yes"
        side = DUPLEX.name if duplex else page.columns.get("side", "").casefold()
        if page.features and not is_scan(page.features):
            keys.append(("readings", page.specimen) if page.specimen else index)
        elif duplex:
            keys.append(("duplex", page.specimen, seen[page.specimen, side] // 2))
        else:  # the nth front of a specimen goes with its nth back
            keys.append(("sides", page.specimen, seen[page.specimen, side]) if side and page.specimen else index)
        seen[page.specimen, side] += 1
    return keys


def _find_surfaces(views: Views) -> tuple[dict[int, int], list[int]]:
    """The surface of each face, and the faces that few marks hold in theirs. A face that fits several has none."""
    anchors: list[list[int]] = []
    deferred: list[list[int]] = []
    clusters = _clusters(views)
    limit = DIFFERENT - math.log(max(1, len(clusters) / 4))  # each further cluster is another chance of a false split
    for cluster in clusters:
        (anchors if (_likeness(views, cluster, anchors) <= limit).all() else deferred).append(cluster)
    surface_of = {row: surface for surface, cluster in enumerate(anchors) for row in cluster}
    doubtful: list[int] = []
    for cluster in deferred:
        weights = _likeness(views, cluster, anchors)
        alone = np.count_nonzero(weights > DIFFERENT) == 1 and weights.max() > 0
        if len(anchors) == 1 or alone or np.count_nonzero(weights >= SAME) == 1:
            surface_of |= dict.fromkeys(cluster, int(weights.argmax()))
            if weights.max() < SAME:
                doubtful += cluster
    return surface_of, doubtful


def _usual(views: Views) -> int:
    return int(np.bincount(views.instrument).argmax())


def _clusters(views: Views) -> list[list[int]]:
    """The richest face takes all that are surely like it, and so on. A long document so needs few comparisons."""
    richness = np.nansum((1 - views.spurious) * np.log(views.ratio), axis=1)
    # Only faces that were measured alike can differ, so the usual kind must lead.
    clusters, left = [], np.lexsort((-richness, views.instrument != _usual(views)))
    while len(left) > 1:
        alike = weigh(views[np.full(len(left) - 1, left[0])], views[left[1:]]).weight >= SAME
        clusters.append([int(left[0]), *left[1:][alike].tolist()])
        left = left[1:][~alike]
    return clusters + [[row] for row in left.tolist()]


def _likeness(views: Views, cluster: list[int], others: list[list[int]]) -> Floats:
    """The weight against each other cluster. To differ, both their richest faces and their average must differ."""
    if not others:
        return np.empty(0)
    pairs = [list(product(other[:WITNESSES], cluster[:WITNESSES])) for other in others]
    first, second = np.concatenate(pairs).T
    parts = np.split(weigh(views[first], views[second]).weight, np.cumsum([len(each) for each in pairs])[:-1])
    return np.array([each.max() if each.max() >= SAME else max(each[0], each.mean()) for each in parts])
