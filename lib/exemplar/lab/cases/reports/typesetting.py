"""Blocks as a PDF. They reach Typst as data, never as markup."""

import base64
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typst
import vl_convert

from exemplar.errors import ExemplarError
from exemplar.lab.cases.profile import Profile
from exemplar.lab.cases.reports.blocks import Block
from exemplar.lab.exhibits import configured
from exemplar.lab.home import Lab, Scratch
from exemplar.store import audit
from exemplar.store.backups import FONTS

TEMPLATE = Path(__file__).with_name("report.typ")
CHART_SIZE = {"continuousWidth": 520, "continuousHeight": 240}
# Word pastes its bullets as private codes of the fonts Symbol and Wingdings.
WORD_BULLETS = re.compile("[\uf0b7\uf0a7\uf0a8\uf0d8\uf0fc\uf076\uf06c\uf06e]")
NO_GLYPH = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffc-\uffff\U000f0000-\U0010ffff]")
INVISIBLE = re.compile("[\u200b\u2060\ufeff\r]")
BEYOND_LATIN = re.compile("[^\x00-\u024f\u2010-\u2027]")


def typeset(lab: Lab, title: str, mark: str, letterhead: Profile, blocks: Sequence[Block]) -> bytes:
    """`mark` heads every page. A block with `history` holds text that can no longer be changed."""
    scratch, fonts = Scratch(lab), lab.home / FONTS
    if fonts.is_dir():
        vl_convert.register_font_directory(str(fonts))
    if letterhead.logo:
        shutil.copyfile(lab.originals.require_sound(letterhead.logo).path, scratch.path / "logo.png")
    shutil.copyfile(TEMPLATE, scratch.path / "report.typ")
    with lab.database.connect() as connection:
        number, head = audit.head(connection)
    lines = [letterhead.address, letterhead.contact, letterhead.accreditation]
    front = {
        "title": title,
        "mark": mark,
        "laboratory": letterhead.name,
        "lines": [line.replace("\n", ", ") for line in lines if line],
        "logo": letterhead.logo is not None,
        "footer": f"Made with Exemplar at audit entry {number}, hash {head[:32]}",
    }
    drawn = [
        _drawn(each, scratch.path / str(n)) if each["form"] == "picture" else each for n, each in enumerate(blocks)
    ]
    outcome = _compile(scratch.path, fonts, front, drawn)
    if isinstance(outcome, str) and _place(outcome, front, drawn) is None:
        # Text that was deleted stays in the record, and must not block the report for good.
        drawn = [_mapped(each, _beyond_latin_as_codes) if each.get("history") else each for each in drawn]
        outcome = _compile(scratch.path, fonts, front, drawn)
    if isinstance(outcome, str):
        where = _place(outcome, front, drawn) or "a chart"
        raise ExemplarError(
            f"no font here can print '{outcome}' {_code(outcome[0])}, which is in {where}; "
            f"remove it, or put a font that can (.ttf or .otf) into {fonts}"
        )
    return outcome


def _compile(folder: Path, fonts: Path, front: Block, blocks: Sequence[Block]) -> bytes | str:
    """The PDF, or the text that no font can print."""
    (folder / "report.json").write_text(json.dumps(_mapped({**front, "blocks": blocks}, _printable)))
    try:
        # Under PDF/A a missing glyph is an error; otherwise it would be drawn as a box.
        return typst.compile(folder / "report.typ", font_paths=[fonts], pdf_standards=["a-2b"])
    except typst.TypstError as error:
        if missing := re.search(r'the text .?"(.+?)".? could not be displayed', str(error)):
            return re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), missing[1])
        raise ExemplarError(f"the PDF could not be made: {error}") from error


def _place(text: str, front: Block, blocks: Sequence[Block]) -> str | None:
    """Where the report first has this text, outside its history."""
    section = ""
    for block in blocks:
        section = block["text"] if block["form"] == "heading" else section
        if not block.get("history") and text in json.dumps(block, ensure_ascii=False):
            named = [name for name, value in block["rows"] if text in value] if block["form"] == "facts" else []
            return f"'{named[0]}'" if named else f"the section '{section}'"
    return "the title or the laboratory's profile" if text in json.dumps(front, ensure_ascii=False) else None


def _mapped(data: Any, change: Any) -> Any:
    if isinstance(data, dict):
        return {name: _mapped(value, change) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_mapped(value, change) for value in data]
    return change(data) if isinstance(data, str) else data


def _printable(text: str) -> str:
    text = re.sub("[\x0b\x0c]", "\n", WORD_BULLETS.sub("•", INVISIBLE.sub("", text))).replace("\t", " ")
    return NO_GLYPH.sub(lambda found: _code(found[0]), text)


def _beyond_latin_as_codes(text: str) -> str:
    return BEYOND_LATIN.sub(lambda found: _code(found[0]), _printable(text))


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _drawn(block: Block, stem: Path) -> Block:
    if "image" in block:
        path = stem.with_suffix(".png")
        path.write_bytes(base64.b64decode(block["image"]))
    else:
        path, chart = stem.with_suffix(".svg"), configured(block["chart"], view=CHART_SIZE)
        path.write_text(_printable(vl_convert.vegalite_to_svg(chart, allowed_base_urls=[])), encoding="utf-8")
    texts = {name: block[name] for name in ("form", "title", "caption")}
    return texts | {"path": path.name, "panels": block.get("panels", [])}
