"""When a fabric may have been in use. Lots are only sampled, so a window runs between lots known to differ."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

Dating = Literal["possible", "predates", "cannot tell"]


@dataclass(frozen=True)
class Mill:
    """One manufacturer's lots. Dates are ISO text."""

    name: str
    dates: Mapping[str, str]  # by label; empty text where unknown

    @cached_property
    def days(self) -> list[str]:
        return sorted(set(self.dates.values()) - {""})


@dataclass(frozen=True)
class Part:
    """Neighbouring lots that are not known to differ. None is an open end."""

    manufacturer: str | None
    opens: str | None
    closes: str | None
    lots: list[str]  # those that fit; none where all are undecided


@dataclass(frozen=True)
class History:
    """One manufacturer's lots, as they stand towards a sheet. Those that are not named are known to differ."""

    mill: Mill
    fitting: frozenset[str]
    undecided: frozenset[str]  # their references could not have shown a difference

    @property
    def undated(self) -> list[str]:
        """Lots without a date that may have the sheet's fabric."""
        return sorted(label for label in self.fitting | self.undecided if not self.mill.dates[label])

    @property
    def possible_from(self) -> str | None:
        """The date of the lot before the first that fits, or of that lot itself where it is the first of all."""
        first = min(filter(None, (self.mill.dates[label] for label in self.fitting)), default=None)
        return first and self.mill.days[max(0, bisect_left(self.mill.days, first) - 1)]

    @cached_property
    def parts(self) -> list[Part]:
        days, open_days = self.mill.days, defaultdict(list)
        for label in sorted(self.fitting | self.undecided):
            if date := self.mill.dates[label]:
                open_days[bisect_left(days, date)].append(label)
        bounds, parts = [*days, None], []
        for _, group in groupby(enumerate(sorted(open_days)), lambda pair: pair[1] - pair[0]):
            run = [place for _, place in group]
            lots = [label for place in run for label in open_days[place] if label in self.fitting]
            parts.append(Part(self.mill.name or None, bounds[run[0] - 1], bounds[run[-1] + 1], lots))
        return parts


@dataclass(frozen=True)
class Chronology:
    """When a sheet's paper may have been made, by each manufacturer that may have made it, the likeliest first."""

    histories: Sequence[History]
    sampled: bool  # the fit is close enough to rule out a fabric that nobody sampled

    @cached_property
    def window(self) -> list[Part]:
        return [part for history in self.histories for part in history.parts if part.lots]

    @cached_property
    def undated(self) -> list[str]:
        return [label for history in self.histories for label in history.undated]

    @property
    def covered_from(self) -> str | None:
        """The date from which the references cover every one of the manufacturers."""
        return max((each.mill.days[0] for each in self.histories if each.mill.days), default=None)

    @cached_property
    def too_early(self) -> tuple[str, str] | None:
        """A date predates the paper from the first of these up to the day before the second."""
        if not (self.sampled and self.covered_from) or self.undated:
            return None
        opens = min(history.parts[0].opens or "" for history in self.histories)
        return (self.covered_from, opens) if self.covered_from < opens else None

    def judge(self, claimed: str) -> Dating:
        """Paper keeps, so any date from the first possible one on is possible too."""
        if any(each.possible_from and each.possible_from <= claimed for each in self.histories):
            return "possible"
        return "predates" if self.too_early and self.too_early[0] <= claimed < self.too_early[1] else "cannot tell"
