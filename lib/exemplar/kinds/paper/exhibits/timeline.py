"""A manufacturer's lots in time, with the periods in which the fabric stayed the same."""

import datetime
from itertools import groupby

import altair as alt

from exemplar.evidence.training import numbered
from exemplar.kinds.charts import AGREE, NEUTRAL, QUESTIONED, REFERENCE
from exemplar.kinds.paper.dating.windows import History
from exemplar.kinds.paper.fabrics.catalogue import Catalogue
from exemplar.records import Exhibit

MOST_LOTS = 30
FITS, UNDECIDED, DIFFERS = "May be the sheet's fabric", "References too slight to say", "Known to differ"
STANDINGS = ((FITS, AGREE, "diamond"), (UNDECIDED, NEUTRAL, "square"), (DIFFERS, REFERENCE, "circle"))


def timeline(history: History, catalogue: Catalogue, claimed: str | None) -> Exhibit:
    dates = history.mill.dates
    dated = sorted((label for label in dates if dates[label]), key=lambda label: (dates[label], label))
    fitting = next((place for place, label in enumerate(dated) if label in history.fitting), 0)
    start = max(0, min(fitting - MOST_LOTS // 2, len(dated) - MOST_LOTS))
    labels = dated[start : start + MOST_LOTS]
    fabrics = [f"Fabric {n + 1}" for n in numbered(catalogue.families[catalogue.numbers[label]] for label in labels)]
    standings = dict.fromkeys(history.undecided, UNDECIDED) | dict.fromkeys(history.fitting, FITS)
    lots = [
        {"lot": label, "date": dates[label], "fabric": fabric, "standing": standings.get(label, DIFFERS)}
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
    x = alt.X(
        "date:T",
        title="Production date",
        scale=alt.Scale(type="utc"),
        axis=alt.Axis(format="%b %Y", tickCount=7, grid=False),
    )
    y = alt.Y("fabric:N", title=None, scale=alt.Scale(domain=list(dict.fromkeys(fabrics))), axis=alt.Axis(grid=True))
    names, colours, shapes = zip(*STANDINGS, strict=True)
    legend = alt.Legend(title=None, orient="top")
    points, bars = (alt.Chart(alt.InlineData(rows)).encode(x=x, y=y) for rows in (lots, periods))
    layers = [
        alt.Chart(alt.InlineData(windows))
        .mark_rect(color=AGREE, opacity=0.18)
        .encode(x=alt.X("date:T", title="Production date", scale=scale), x2="until:T"),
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
    title = f"Timeline of lots from {history.mill.name}" if history.mill.name else "Timeline of lots"
    return Exhibit(title, alt.layer(*layers).properties(height=40 + 26 * len(set(fabrics))), caption)


def _moment(date: str) -> alt.DateTime:
    year, month, day = map(int, date.split("-"))
    return alt.DateTime(year=year, month=month, date=day, utc=True)
