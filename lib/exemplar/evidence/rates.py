"""What a verdict promises about items that the collection has not seen. A lab may promise more."""

from dataclasses import dataclass

from exemplar.options import Option, Settings

STRICTEST = 0.0001
ABSENT = 0.2  # the share of items from absent sources up to which the rate of wrong matches holds for all items


def _option(name: str, label: str, promised: float, meaning: str) -> Option:
    explained = f"The greatest share of {meaning}. A lower rate gives more inconclusive findings."
    return Option(name, label, "float", promised, explained, minimum=STRICTEST, maximum=promised, validated=True)


RATES = (
    _option("wrong_match_rate", "Wrong matches", 0.02, "all items that may be matched to a wrong source"),
    _option("unknown_match_rate", "Matches of absent sources", 0.05, "items of absent sources that may be matched"),
    _option("exclusion_rate", "Wrong exclusions", 0.03, "items whose true source may be excluded"),
)


@dataclass(frozen=True)
class Rates:
    """The chance that each limit fails. A true source is lost by either of two, which share the exclusion rate."""

    near: float  # an item of an absent source comes near enough for a match
    margin: float  # an item of a known source is matched to another
    lead: float  # a wrong source leads the true one by enough to push it off the shortlist
    far: float  # an item of a known source fits nothing

    @classmethod
    def of(cls, settings: Settings) -> "Rates":
        wrong, unknown, excluded = (settings.get(option.name) or option.default for option in RATES)
        near = min(unknown, wrong / (2 * ABSENT))
        return cls(near, (wrong - ABSENT * near) / (1 - ABSENT), lead=min(wrong, 2 * excluded / 3), far=excluded / 3)
