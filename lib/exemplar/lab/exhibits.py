"""Exhibits as JSON data: what a page shows is what a case keeps and a report prints."""

import base64
import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

from exemplar.lab.home import Lab
from exemplar.records import Exhibit
from exemplar.store.collections import to_json

# Title, caption, and one of: chart (Vega-Lite), image (base64 PNG) with its panels, scale and layers, table (columns).
Frozen = Mapping[str, Any]


def freeze(exhibit: Exhibit) -> Frozen:
    import polars as pl
    from PIL.Image import Image

    body, frozen = exhibit.body, {"title": exhibit.title, "caption": exhibit.caption}
    if isinstance(body, pl.DataFrame):
        return frozen | {"table": body.with_columns(pl.selectors.temporal().cast(pl.String)).to_dict(as_series=False)}
    if isinstance(body, Image):
        picture = {"image": _png(body), "panels": body.info.get("panels", []), "mm_per_px": exhibit.mm_per_px}
        return frozen | picture | {"layers": {name: _png(layer) for name, layer in exhibit.layers.items()}}
    return frozen | {"chart": body.to_dict(validate=False)}


def _png(image: Any) -> str:
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1)
    return base64.b64encode(content.getvalue()).decode()


def configured(chart: Mapping[str, Any], **sections: Mapping[str, Any]) -> dict[str, Any]:
    """A chart to draw, with these sections added to its config and room for a source's whole name on an axis."""
    config = chart.get("config", {})
    sections = {"axis": {"labelLimit": 220, "maxExtent": 240}, **sections}
    return {**chart, "config": config | {name: {**config.get(name, {}), **each} for name, each in sections.items()}}


def table_rows(exhibit: Frozen) -> list[dict[str, Any]]:
    columns = exhibit["table"]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def keep_exhibits(lab: Lab, exhibits: Iterable[Frozen]) -> str:
    """Store them with the originals. Returns their hash."""
    return lab.originals.keep_bytes(to_json(list(exhibits)).encode())


def kept_exhibits(lab: Lab, sha256: str) -> list[Frozen]:
    lab.require("examiner")
    file = lab.originals.require_sound(lab.originals.file({"name": "the saved charts", "sha256": sha256}))
    exhibits: list[Frozen] = json.loads(file.path.read_bytes())
    return exhibits
