"""Text in the encodings that labs save it in."""

import re
from collections.abc import Sequence
from pathlib import Path

# With every code page allowed, a short Western table is often taken for another alphabet.
WINDOWS = ("cp1252", "cp1254")
WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")
KOREAN = re.compile(rb"(?<![A-Za-z])[\xa1-\xa7\xb0-\xc8][\xa1-\xfe]")  # a sign such as °, or a Hangul syllable
MARKS = b"\xef\xbb\xbf\xff\xfe"  # the bytes of byte-order marks


def encoding_of(content: bytes, western: Sequence[str] = WINDOWS) -> str | None:
    """Accents pass for Korean too easily to leave it to statistics, so valid UTF-8 wins and Korean must show itself."""
    from charset_normalizer import from_bytes

    if b"\0" in content[:1024]:
        among = ["utf_8", *WIDE, *western]
    else:
        try:
            content.decode()
            return "utf_8"
        except UnicodeDecodeError:
            among = [*western, *(["cp949"] if KOREAN.search(content) else [])]
    match = from_bytes(content, cp_isolation=among, threshold=1.0).best()
    return match.encoding if match else None


def plain_start(start: bytes) -> bytes:
    """A file's first bytes with its ASCII letters as they are in UTF-8, even where it is UTF-16."""
    return start.replace(b"\0", b"").lstrip(MARKS)


def start_of(path: Path, size: int = 1024) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)
