"""The laboratory as its reports name it."""

import io
from dataclasses import dataclass
from pathlib import Path

from exemplar.errors import InputError
from exemplar.lab.cases.cases import changed_texts
from exemplar.lab.home import Lab
from exemplar.records import File
from exemplar.store import audit, files, lab_records

TOPIC = "profile"
LOGO_BYTES, LOGO_PIXELS = 20_000_000, 50_000_000  # the most that is read
LOGO_SIDE = 1000  # pixels kept: 600 dpi at the size printed


@dataclass(frozen=True)
class Profile:
    name: str = ""
    address: str = ""
    contact: str = ""
    accreditation: str = ""
    logo: File | None = None  # a PNG


def profile(lab: Lab) -> Profile:
    lab.require("examiner")
    with lab.database.connect() as connection:
        event = lab_records.current(connection, TOPIC).get("")
    if event is None:
        return Profile()
    logo = event.data["logo"] and lab.originals.file(event.data["logo"])
    return Profile(**{**event.data, "logo": logo})


def set_profile(
    lab: Lab,
    *,
    name: str | None = None,
    address: str | None = None,
    contact: str | None = None,
    accreditation: str | None = None,
    logo: str | Path | bytes | None = None,
) -> Profile:
    """Set what is given. `logo` is a picture or its path; an empty one removes the logo."""
    lab.require("admin")
    given = {"name": name, "address": address, "contact": contact, "accreditation": accreditation}
    kept = lab.originals.keep_bytes(_as_png(logo)) if logo else ""
    with lab.database.transaction() as connection:
        old = profile(lab)
        texts, before = changed_texts(old, given), old.logo.sha256 if old.logo else ""
        after = before if logo is None else kept
        said = [f"{field}: '{text}'" for field, text in texts.items()]
        if after != before:
            said.append("a new logo" if after else "no logo")
        if said:
            data = {field: getattr(old, field) for field in given} | texts
            cited = {"name": "logo.png", "sha256": after} if after else None
            files.register(connection, [after] if after else [])
            lab_records.put(connection, TOPIC, "", data | {"logo": cited})
            audit.record(lab.database, lab.user.name, "set profile", "the laboratory", "; ".join(said))
    return profile(lab)


def _as_png(logo: str | Path | bytes) -> bytes:
    from PIL import Image, ImageOps

    name = "the logo" if isinstance(logo, bytes) else str(logo)
    if not isinstance(logo, bytes) and not Path(logo).is_file():
        raise InputError("there is no such file", name)
    too_large = InputError(f"a logo may have {LOGO_BYTES // 10**6} MB and {LOGO_PIXELS // 10**6} million pixels", name)
    if (len(logo) if isinstance(logo, bytes) else Path(logo).stat().st_size) > LOGO_BYTES:
        raise too_large
    try:
        with Image.open(io.BytesIO(logo) if isinstance(logo, bytes) else logo, formats=["PNG", "JPEG"]) as opened:
            if opened.width * opened.height > LOGO_PIXELS:
                raise too_large
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError("this is not a PNG or JPEG picture", name) from None
    image.thumbnail((LOGO_SIDE, LOGO_SIDE))
    image.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
