"""A manufacturer's lots in time, with the periods in which the fabric stayed the same."""

import datetime
from collections.abc import Sequence
from itertools import groupby

import altair as alt
import numpy as np

from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.paper.dating.windows import History, Standing
from exemplar.kinds.paper.marks.catalogue import Catalogue
from exemplar.kinds.paper.marks.differences import differ
from exemplar.records import Exhibit

MOST_LOTS = 30
STANDINGS = {
    Standing.FITS: ("May be the sheet's fabric", AGREE, "diamond"),
    Standing.UNDECIDED: ("Too few marks to say", NEUTRAL, "square"),
    Standing.DIFFERS: ("Known to differ", REFERENCE, "circle"),
}


def number_fabrics(labels: Sequence[str], catalogue: Catalogue) -> list[int]:
    """For lots in order of date, a fabric number from 1. A lot takes the latest fabric whose first lot it is like."""
    lots = [catalogue.numbers[label] for label in labels]
    patterns = catalogue.patterns[np.isin(catalogue.patterns.lot, lots)]
    firsts: list[int] = []
    numbers: list[int] = []
    for lot in lots:
        alike = set()
        for row in np.flatnonzero(patterns.lot == lot):
            differs, shared = differ(patterns[[row]], patterns)
            alike |= set(patterns.lot[~differs & (shared > 1)].tolist())
        number = next((each for each in reversed(numbers) if firsts[each - 1] in alike), len(firsts) + 1)
        if number > len(firsts):
            firsts.append(lot)
        numbers.append(number)
    return numbers


def timeline(history: History, catalogue: Catalogue, claimed: str | None) -> Exhibit:
    dates = history.dates
    dated = sorted((label for label in dates if dates[label]), key=lambda label: (dates[label], label))
    fitting = next((place for place, label in enumerate(dated) if history.standings[label] == Standing.FITS), 0)
    start = max(0, min(fitting - MOST_LOTS // 2, len(dated) - MOST_LOTS))
    labels = dated[start : start + MOST_LOTS]
    fabrics = [f"Fabric {number}" for number in number_fabrics(labels, catalogue)]
    lots = [
        {"lot": label, "date": dates[label], "fabric": fabric, "standing": STANDINGS[history.standings[label]][0]}
        for label, fabric in zip(labels, fabrics, strict=True)
    ]
    runs = [list(run) for _, run in groupby(lots, lambda lot: lot["fabric"])]
    periods = [
        {"fabric": first["fabric"], "date": first["date"], "until": last["date"]}
        | {"lots": first["lot"] if first is last else f"{first['lot']} to {last['lot']}"}
        for first, last in ((run[0], run[-1]) for run in runs)
    ]

    ends = [datetime.date.fromisoformat(day) for day in (lots[0]["date"], lots[-1]["date"], claimed) if day]
    margin = max((max(ends) - min(ends)) / 12, datetime.timedelta(days=30))
    low = (max(min(ends), datetime.date.min + margin) - margin).isoformat()
    high = (min(max(ends), datetime.date.max - margin) + margin).isoformat()
    windows = [
        {"date": max(part.opens or low, low), "until": min(part.closes or high, high)}
        for part in history.parts
        if part.lots and (part.opens or low) < high and (part.closes or high) > low
    ]

    # In UTC, so that no viewer's time zone moves a date by a day.
    scale = alt.Scale(type="utc", domain=[_moment(low), _moment(high)], nice=False)
    x = alt.X("date:T", title="Production date", scale=scale, axis=alt.Axis(format="%b %Y", tickCount=7, grid=False))
    y = alt.Y("fabric:N", title=None, scale=alt.Scale(domain=list(dict.fromkeys(fabrics))), axis=alt.Axis(grid=True))
    names, colours, shapes = zip(*STANDINGS.values(), strict=True)
    legend = alt.Legend(title=None, orient="top")
    points, bars = (alt.Chart(alt.InlineData(rows)).encode(x=x, y=y) for rows in (lots, periods))
    layers = [
        alt.Chart(alt.InlineData(windows)).mark_rect(color=AGREE, opacity=0.18).encode(x=x, x2="until:T"),
        bars.mark_rule(color=NEUTRAL, strokeWidth=5).encode(x2="until:T"),
        points.mark_point(filled=True, size=100, opacity=1).encode(
            color=alt.Color("standing:N", scale=alt.Scale(domain=names, range=colours), legend=legend),
            shape=alt.Shape("standing:N", scale=alt.Scale(domain=names, range=shapes), legend=legend),
            tooltip=["lot:N", alt.Tooltip("utcyearmonthdate(date):T", title="date"), "standing:N"],
        ),
        bars.mark_text(dy=-11, fontSize=10, color=NEUTRAL).encode(text="lots:N"),
    ]
    caption = "Each row is a fabric, and a bar joins lots between which it stayed the same. "
    caption += "The shading is the sheet's production window."
    if claimed:
        rule = alt.Chart(alt.InlineData([{"date": claimed}])).encode(x=x)
        layers += [
            rule.mark_rule(color=QUESTIONED, strokeWidth=2, strokeDash=[5, 3]),
            rule.mark_text(text="Claimed date", color=QUESTIONED, dy=-7).encode(y=alt.value(0)),
        ]
    if len(dated) > MOST_LOTS:
        caption += f" Only {MOST_LOTS} of {len(dated):,} lots are shown, around the first that fits."
    title = f"Timeline of lots from {history.manufacturer}" if history.manufacturer else "Timeline of lots"
    return Exhibit(title, alt.layer(*layers).properties(height=40 + 26 * len(set(fabrics))), caption)


def _moment(date: str) -> alt.DateTime:
    year, month, day = map(int, date.split("-"))
    return alt.DateTime(year=year, month=month, date=day, utc=True)
