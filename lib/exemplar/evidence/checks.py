"""Named checks: what a kind or a method noticed about an item that its scores cannot show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """The engine weighs these with the scores. One that bars nothing is only stated in the finding."""

    name: str  # "blank image", "another instrument"
    reason: str  # plain sentences: what was noticed, and what to do about it
    bars_match: bool = False
    bars_exclusion: bool = False  # a match may stand, but a poor fit excludes nothing
    sources: tuple[str, ...] = ()  # whose exclusion it bars; by default every source's

    @classmethod
    def declining(cls, name: str, reason: str) -> "Check":
        """For an item that cannot be judged at all."""
        return cls(name, reason, bars_match=True, bars_exclusion=True)

    @property
    def declines(self) -> bool:
        return self.bars_match and self.bars_exclusion and not self.sources
