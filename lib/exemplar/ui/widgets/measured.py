"""What a kind's `inspect` gives, in a table's cell or in full."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from exemplar.kinds.charts import REFERENCE
from exemplar.lab.wording import cell_text
from exemplar.ui import text
from exemplar.ui.widgets.exhibits import show_chart
from exemplar.ui.widgets.tables import show_table

UNITS = {"mm": " mm", "deg": "°"}
SIDES = "width_px", "height_px"
ENTRIES_SHOWN = 4
SPARK_POINTS = 120


def measured_cell(values: Mapping[str, Any]) -> text.Html:
    """A curve as a small line, a list of entries by its first few, and otherwise the single values."""
    if _is_curve(values):
        return picture_cell(_sparkline(values["y"]))
    if entries := next(filter(_is_table, values.values()), None):
        shown = [
            " ".join(f"{value:.4g}{UNITS[unit]}" for name, value in entry.items() if (unit := _unit(name)) in UNITS)
            for entry in entries[:ENTRIES_SHOWN]
        ]
        more = [f"+{len(entries) - ENTRIES_SHOWN}"] if len(entries) > ENTRIES_SHOWN else []
        return text.markup(" · ".join(shown + more))
    sides = [values[name] for name in SIDES if name in values]
    rest = _singles({name: value for name, value in values.items() if name not in SIDES})
    size = [f"{' by '.join(map(str, sides))} px"] if sides else []
    return text.markup("; ".join([*size, *(f"{name.lower()} {cell_text(value)}" for name, value in rest)]))


def picture_cell(url: str) -> text.Html:
    return text.Html(f'<img class="ex-thumb" src="{url}" alt="">')


def show_measured(values: Mapping[str, Any]) -> None:
    text.facts(_singles(values))
    for entries in filter(_is_table, values.values()):
        show_table([{text.heading_of(name): value for name, value in entry.items()} for entry in entries])
    if _is_curve(values):
        rows = [{"x": x, "y": y} for x, y in zip(values["x"], values["y"], strict=True)]
        axes = {name: {"field": name, "type": "quantitative", "title": None, "scale": {"zero": False}} for name in "xy"}
        line = {"mark": {"type": "line", "color": REFERENCE}, "encoding": axes, "height": 200}
        show_chart({"data": {"values": rows}, **line}, "The measured curve")


def _unit(name: str) -> str:
    return name.rpartition("_")[2]


def _is_curve(values: Mapping[str, Any]) -> bool:
    return isinstance(values.get("x"), list) and isinstance(values.get("y"), list)


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _singles(values: Mapping[str, Any]) -> list[tuple[str, object]]:
    single = {name: value for name, value in values.items() if not isinstance(value, list | dict | None)}
    return [(text.heading_of(name), value) for name, value in single.items()]


def _sparkline(heights: Sequence[float | None]) -> str:
    kept = [each for each in heights[:: max(len(heights) // SPARK_POINTS, 1)] if each is not None] or [0.0]
    low, span = min(kept), max(kept) - min(kept) or 1
    points = " ".join(f"{180 * n / len(kept):.1f},{33 - 30 * (y - low) / span:.1f}" for n, y in enumerate(kept))
    line = f'<polyline points="{points}" fill="none" stroke="{REFERENCE}" stroke-width="1.5"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="180" height="36">{line}</svg>'
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
