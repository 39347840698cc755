"""The lab's own fonts, for names that no font of the machine can print."""

import hashlib
import io
from dataclasses import dataclass

from exemplar.errors import InputError
from exemplar.lab.home import Lab
from exemplar.records import File
from exemplar.store import audit, lab_records
from exemplar.store.backups import FONTS
from exemplar.store.collections import folded
from exemplar.store.files import replacing, safe_name, writing

TOPIC = "fonts"


@dataclass(frozen=True)
class Font:
    name: str  # of its file
    family: str = ""  # this and the rest are empty for a file that was put into the folder by hand
    actor: str = ""
    time: str = ""


def fonts(lab: Lab) -> list[Font]:
    lab.require("admin")
    with lab.database.connect() as connection:
        records = lab_records.current(connection, TOPIC)
    added = {name: Font(name, event.data["family"], event.actor, event.time) for name, event in records.items()}
    names = {path.name for path in (lab.home / FONTS).glob("[!.]*") if path.is_file()} | added.keys()
    return [added.get(name, Font(name)) for name in sorted(names)]


def add_font(lab: Lab, name: str, content: bytes) -> None:
    """Keep a font for reports."""
    from PIL import ImageFont

    lab.require("admin")
    try:
        family = " ".join(filter(None, ImageFont.truetype(io.BytesIO(content)).getname()))
    except OSError:
        raise InputError("this is not a TrueType or OpenType font", name) from None
    name, sha256 = safe_name(name), hashlib.sha256(content).hexdigest()
    with lab.database.transaction() as connection:
        if folded(name) in (folded(each.name) for each in fonts(lab)):
            raise InputError("there is already a font of this name; remove it first", name)
        with replacing(lab.home / FONTS / name) as partial:
            partial.write_bytes(content)
        lab_records.put(connection, TOPIC, name, {"family": family, "sha256": sha256})
        audit.record(lab.database, lab.user.name, "add font", name, f"{family}, SHA-256 {sha256}")


def remove_font(lab: Lab, name: str) -> None:
    if name not in (each.name for each in fonts(lab)):
        raise InputError(f"there is no font '{name}'")
    with lab.database.transaction() as connection:
        lab_records.put(connection, TOPIC, name, None)
        audit.record(lab.database, lab.user.name, "remove font", name, "")
    with writing(path := lab.home / FONTS / name):
        path.unlink(missing_ok=True)


def font_faults(lab: Lab) -> list[str]:
    with lab.database.connect() as connection:
        records = lab_records.current(connection, TOPIC)
    return [
        f"the font {name} is missing or was altered"
        for name, event in records.items()
        if not (path := lab.home / FONTS / name).is_file() or File(name, path).sha256 != event.data["sha256"]
    ]
