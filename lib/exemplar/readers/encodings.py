"""Text in the encodings that labs save it in."""

import re
from collections.abc import Sequence
from math import inf
from pathlib import Path

# With every code page allowed, a short Western table is often taken for another alphabet. Earlier ones win a tie:
# cp1254 is cp1252 with Turkish letters for Icelandic ones, and cp949 is euc_kr with rare syllables.
WINDOWS = ("cp1254", "cp1252")
WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")
KOREAN = re.compile(rb"(?<![A-Za-z])[\xa1-\xa7\xb0-\xc8][\xa1-\xfe]")  # a sign such as °, or a Hangul syllable
MARKS = b"\xef\xbb\xbf\xff\xfe"  # the bytes of byte-order marks


def encoding_of(content: bytes, western: Sequence[str] = WINDOWS) -> str | None:
    """Accents pass for Korean too easily to leave it to statistics, so valid UTF-8 wins and Korean must show itself."""
    from charset_normalizer import from_bytes

    if b"\0" in content[:1024]:
        among = [*WIDE, "utf_8", *western]
    else:
        try:
            content.decode()
            return "utf_8"
        except UnicodeDecodeError:
            among = ["euc_kr", *western, "cp949"] if KOREAN.search(content) else [*western]
    # Labels among numbers look odd as prose, so no reading is too odd to count.
    matches = from_bytes(content, cp_isolation=among, threshold=inf)
    ranked = [(match.chaos, among.index(name)) for match in matches for name in match.could_be_from_charset]
    return among[min(ranked)[1]] if ranked else None


def plain_start(start: bytes) -> bytes:
    """A file's first bytes with its ASCII letters as they are in UTF-8, even where it is UTF-16."""
    return start.replace(b"\0", b"").lstrip(MARKS)


def start_of(path: Path, size: int = 1024) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)
