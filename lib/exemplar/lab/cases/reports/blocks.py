"""The parts that a report is made of, as JSON data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exemplar.lab.exhibits import Frozen, table_rows
from exemplar.lab.wording import cell_text

Block = Mapping[str, Any]
TABLE_ROWS = 200
PAGE_BREAK: Block = {"form": "page break"}


def heading(text: str, level: int = 1) -> Block:
    return {"form": "heading", "text": text, "level": level}


def paragraphs(*texts: str, small: bool = False) -> list[Block]:
    return [{"form": "paragraph", "text": text, "small": small} for text in texts if text]


def bullets(texts: Iterable[str]) -> Block:
    return {"form": "bullets", "texts": list(texts)}


def notice(title: str, text: str, *, alarm: bool = False) -> Block:
    return {"form": "notice", "title": title, "text": text, "alarm": alarm}


def facts(pairs: Iterable[tuple[str, str]], *, across: int = 1) -> Block:
    """Pairs of heading and value, `across` of them to a line. Those with no value are left out."""
    return {"form": "facts", "rows": [list(pair) for pair in pairs if pair[1]], "across": across}


def table(rows: Sequence[Mapping[str, Any]], *, marked: Iterable[int] = (), wide: str = "") -> list[Block]:
    """The rows `marked` stand out. The column `wide` takes the rest of the page's width."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[cell_text(row.get(name)) for name in names] for row in rows]
    return [{"form": "table", "head": names, "rows": cells, "marked": list(marked), "wide": wide}] if rows else []


def exhibit_blocks(exhibits: Iterable[Frozen]) -> list[Block]:
    blocks: list[Block] = []
    for each in exhibits:
        if "table" in each:
            rows = table_rows(each)
            cut = f"The first {TABLE_ROWS} of {len(rows):,} rows are shown." if len(rows) > TABLE_ROWS else ""
            blocks += [heading(each["title"], 3), *paragraphs(each["caption"], cut, small=True)]
            blocks += table(rows[:TABLE_ROWS])
        else:
            blocks.append({"form": "picture", **each})
    return blocks
