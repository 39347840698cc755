"""Blocks of text, tables and exhibits as a PDF. They reach Typst as data, never as markup."""

import base64
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import typst
import vl_convert

from exemplar.errors import ExemplarError
from exemplar.lab.exhibits import Frozen, configured, table_rows
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.wording import cell_text
from exemplar.store.backups import FONTS
from exemplar.store.files import replacing

Block = Mapping[str, Any]
TEMPLATE = Path(__file__).with_name("report.typ")
CHART_SIZE = {"continuousWidth": 520, "continuousHeight": 280}
TABLE_ROWS = 200


def heading(text: str, level: int = 1) -> Block:
    return {"form": "heading", "text": text, "level": level}


def paragraphs(*texts: str) -> list[Block]:
    return [{"form": "paragraph", "text": text} for text in texts if text]


def notice(title: str, text: str) -> Block:
    return {"form": "notice", "title": title, "text": text}


def facts(pairs: Iterable[tuple[str, str]]) -> Block:
    return {"form": "facts", "rows": [list(pair) for pair in pairs if pair[1]]}


def table(rows: Sequence[Mapping[str, Any]]) -> list[Block]:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[cell_text(row.get(name)) for name in names] for row in rows]
    return [{"form": "table", "head": names, "rows": cells}] if rows else []


def exhibit_blocks(exhibits: Iterable[Frozen]) -> list[Block]:
    blocks: list[Block] = []
    for each in exhibits:
        if "table" in each:
            rows = table_rows(each)
            cut = f"The first {TABLE_ROWS} of {len(rows):,} rows are shown." if len(rows) > TABLE_ROWS else ""
            blocks += [heading(each["title"], 3), *paragraphs(each["caption"], cut), *table(rows[:TABLE_ROWS])]
        else:
            blocks.append({"form": "picture", **each})
    return blocks


def write_pdf(lab: Lab, file: Path, title: str, footer: str, blocks: Sequence[Block]) -> None:
    scratch, fonts = Scratch(lab), lab.home / FONTS
    if fonts.is_dir():
        vl_convert.register_font_directory(str(fonts))
    drawn = [
        _drawn(block, scratch.path / str(n)) if block["form"] == "picture" else block for n, block in enumerate(blocks)
    ]
    (scratch.path / "report.json").write_text(json.dumps({"title": title, "footer": footer, "blocks": drawn}))
    (scratch.path / "report.typ").write_bytes(TEMPLATE.read_bytes())
    try:
        # Under PDF/A a missing glyph is an error; otherwise it would be drawn as a box.
        pdf = typst.compile(scratch.path / "report.typ", font_paths=[fonts], pdf_standards=["a-2b"])
    except typst.TypstError as error:
        if missing := re.search(r'the text .?"(.+?)".? could not be displayed', str(error)):
            cause = f"no font here can print '{missing[1]}'; put one that can (.ttf or .otf) into {fonts}"
            raise ExemplarError(cause) from error
        raise ExemplarError(f"the PDF could not be made: {error}") from error
    with replacing(file) as partial:
        partial.write_bytes(pdf)


def _drawn(block: Block, stem: Path) -> Block:
    if "image" in block:
        path = stem.with_suffix(".png")
        path.write_bytes(base64.b64decode(block["image"]))
    else:
        path, chart = stem.with_suffix(".svg"), configured(block["chart"], view=CHART_SIZE)
        path.write_text(vl_convert.vegalite_to_svg(chart, allowed_base_urls=[]), encoding="utf-8")
    return {
        "form": "picture",
        "title": block["title"],
        "caption": block["caption"],
        "path": path.name,
        "panels": block.get("panels", []),
    }
