"""Small pieces of the sentences that findings are made of."""

from collections.abc import Sequence

MOST_LISTED = 6


def counted(count: int, word: str, plural: str = "") -> str:
    return f"{count:,} {word if count == 1 else plural or word + 's'}"


def listed(names: Sequence[str], last: str = "and") -> str:
    """Such as "A, B and C". A long list ends in a count."""
    shown = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1:,} more"] if len(names) > MOST_LISTED else names
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
