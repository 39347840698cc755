"""Doubts about a well's references, for its curator."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import altair as alt
import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.charts import REFERENCE
from exemplar.kinds.rock.depths import Depth, parse_depth, reference_depth
from exemplar.kinds.rock.well import name_interval
from exemplar.readers.units import METRES
from exemplar.records import Exhibit, Flag, Measurement

BINS = 200


def review_well(references: Sequence[Measurement]) -> tuple[list[Flag], list[Exhibit]]:
    flags, placed = [], []
    for each in references:
        try:
            placed.append((each, reference_depth(each)))
        except InputError as error:
            flags.append(Flag(f"{error}.", (each.id,)))
    flags += [*_label_flags(placed), *_photograph_flags(references)]
    return flags, [_coverage([sum(depth.metres) / 2 for _, depth in placed])] if placed else []


def _label_flags(placed: Sequence[tuple[Measurement, Depth]]) -> Iterator[Flag]:
    at_depth: dict[tuple[float, float], list[Measurement]] = defaultdict(list)
    misnamed: dict[tuple[str, str], list[int]] = defaultdict(list)
    for each, depth in placed:
        at_depth[depth.metres].append(each)
        if _contradicts(each.label, depth):
            misnamed[each.label, name_interval(*depth.metres, depth.unit)].append(each.id)
    for (label, where), ids in misnamed.items():
        yield Flag(
            f"The label {label} reads as a depth, but the depth columns, which are used, say {where}.", tuple(ids)
        )
    for span, together in at_depth.items():
        labels = Counter(each.label for each in together)
        if len(labels) > 1:
            usual = labels.most_common(1)[0][0]
            edits = {each.id: {"label": usual} for each in together if each.label != usual}
            where = name_interval(*span, reference_depth(together[0]).unit)
            reason = (
                f"The labels {', '.join(labels)} share the depth {where} and split its probability. "
                f"Accept to label them all {usual}."
            )
            yield Flag(reason, tuple(edits), edits=edits)


def _contradicts(label: str, depth: Depth) -> bool:
    try:
        written = parse_depth(label)
    except InputError:
        return False
    # A small bare number is more likely a sample's number.
    if written is None or (not written.unit and written.top < 100):
        return False
    top, base = depth.metres
    scales = [METRES[written.unit]] if written.unit else METRES.values()
    return all(written.base * scale < top - 1 or written.top * scale > base + 1 for scale in scales)


def _photograph_flags(references: Sequence[Measurement]) -> Iterator[Flag]:
    forms = {each.id: each.features["form"].tolist() for each in references}
    grey = tuple(key for key, (_, channels) in forms.items() if channels == 1)
    if 0 < len(grey) < len(forms):
        yield Flag("These photographs are grey, so the whole well is compared without its colours.", grey)
    for usual, _ in Counter(reduction for reduction, _ in forms.values()).most_common(1):
        if odd := tuple(key for key, (reduction, _) in forms.items() if reduction != usual):
            yield Flag(
                "These are much larger or smaller than the others. Check that the magnification is the same.", odd
            )


def _coverage(depths: Sequence[float]) -> Exhibit:
    values, counts = np.unique(depths, return_counts=True)
    if len(values) > BINS:
        counts, edges = np.histogram(depths, BINS)
        values = (edges[:-1] + edges[1:]) / 2
    rows = [{"depth": depth, "count": count} for depth, count in zip(values.tolist(), counts.tolist(), strict=True)]
    bars = alt.Chart(alt.InlineData(rows)).mark_bar(color=REFERENCE, orient="horizontal", size=3)
    chart = bars.encode(
        x=alt.X("count:Q", title="Photographs", axis=alt.Axis(format="d", tickMinStep=1)),
        y=alt.Y("depth:Q", title="Depth (m)", scale=alt.Scale(zero=False, reverse=True), axis=alt.Axis(format="~f")),
        tooltip=["depth:Q", "count:Q"],
    )
    return Exhibit("References by depth", chart.properties(height=400), "A caving cannot be placed in a gap.")
