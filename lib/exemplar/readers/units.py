"""Units of depth, as people spell them."""

import re

METRES = {"m": 1.0, "ft": 0.3048}
DEEPEST_M = 20_000  # beyond the longest well
UNIT = r"(?:met(?:er|re)s?|m|feet|foot|ft)"


def unit_named(text: str) -> str:
    """A key of METRES; empty where the text is neither. Logs write feet as F."""
    word = text.strip().casefold()
    if not re.fullmatch(f"{UNIT}|f", word):
        return ""
    return "m" if word.startswith("m") else "ft"
