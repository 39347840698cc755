"""Users' names for things: in one spelling, and as files on any system.

A name that Windows forbids is put on disk as Cygwin does it, with private-use characters, so that it can be shown
again as it was. A label that comes from a folder named AUX then stays AUX.
"""

import re
import unicodedata
from collections.abc import Iterable

PRIVATE = 0xF000  # added to a forbidden character
SILENT = chr(PRIVATE)  # stands for nothing, and only makes a name differ
FORBIDDEN = re.compile(r'[\x01-\x1f<>:"\\|?*]|[. ]\Z')
DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(?=\.|\Z)")
LONGEST = 240  # bytes; file systems allow 255
_SHOWN = {PRIVATE + code: code or None for code in range(128) if chr(code) != "/"}


def tidy(text: str) -> str:
    """Typed text as a table's cell would be read: macOS decomposes accents, and pasting brings invisible spaces."""
    spaced = "".join(" " if unicodedata.category(each) == "Zs" else each for each in text if each not in "\u200b\ufeff")
    return unicodedata.normalize("NFC", spaced.strip())


def column_name(header: str) -> str:
    """A header as code knows it: "Step 1 (mm)" is step_1_mm. A number stays as it is."""
    text = unicodedata.normalize("NFKC", header).casefold().strip()
    if re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", text):
        return text
    return re.sub(r"(?:[^\w.,]|_|[.,](?!\d))+", "_", text).strip("_")


def disk_names(names: Iterable[str]) -> list[str]:
    """For each relative path, one that any system can hold beside the others. `shown_name` gives the original."""
    folders: dict[tuple[str, str], str] = {}
    taken: set[str] = set()

    def place(parent: str, name: str) -> str:
        stem, dot, ending = _allowed(name).partition(".")
        path, count = f"{parent}{stem}{dot}{ending}", 0
        while (folded := unicodedata.normalize("NFC", path).casefold()) in taken:
            count += 1
            path = f"{parent}{stem}{SILENT * count}{dot}{ending}"
        taken.add(folded)
        return path

    paths = []
    for name in names:
        parent, (*above, last) = "", [part for part in name.split("/") if part] or ["_"]
        for folder in above:
            if (parent, folder) not in folders:
                folders[parent, folder] = place(parent, folder) + "/"
            parent = folders[parent, folder]
        paths.append(place(parent, last))
    return paths


def shown_name(path: str) -> str:
    return unicodedata.normalize("NFC", path.translate(_SHOWN))


def _allowed(name: str) -> str:
    name = FORBIDDEN.sub(lambda found: chr(PRIVATE + ord(found[0])), name.replace("\0", ""))
    if device := DEVICE.match(name):
        name = device[0] + SILENT + name[device.end() :]
    if len(encoded := name.encode(errors="replace")) > LONGEST:  # the ending says what the file is
        name = (encoded[: LONGEST - 20] + b"~" + encoded[-19:]).decode(errors="ignore")
    return name
