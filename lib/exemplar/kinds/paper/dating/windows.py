"""When a fabric may have been in use. Lots are only sampled, so a window runs between lots known to differ."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import Literal

Dating = Literal["possible", "predates", "cannot tell"]


class Standing(IntEnum):
    """Of a lot towards the questioned sheet."""

    DIFFERS = 0
    UNDECIDED = 1  # its references show too little
    FITS = 2


@dataclass(frozen=True)
class Part:
    """Neighbouring lots that are not known to differ. Dates are ISO text, and None is an open end."""

    opens: str | None
    closes: str | None
    lots: tuple[str, ...]  # those that fit; none where all are undecided


@dataclass(frozen=True)
class History:
    """One manufacturer's lots, as they stand towards a sheet."""

    manufacturer: str
    dates: Mapping[str, str]  # by label; empty text where unknown
    standings: Mapping[str, Standing]

    @cached_property
    def covered_from(self) -> str | None:
        return min(filter(None, self.dates.values()), default=None)

    @property
    def undated(self) -> list[str]:
        """Lots without a date that may have the sheet's fabric."""
        return [label for label, date in self.dates.items() if not date and self.standings[label]]

    @cached_property
    def parts(self) -> list[Part]:
        by_date = defaultdict(list)
        for label, date in self.dates.items():
            if date:
                by_date[date].append(label)
        dates: list[str | None] = [None, *sorted(by_date), None]

        def is_open(place: int) -> bool:  # a day is closed only if all of its lots differ
            return any(self.standings[label] for label in by_date[dates[place] or ""])

        parts = []
        for opened, group in groupby(range(1, len(dates) - 1), is_open):
            if opened:
                run = list(group)
                lots = [label for place in run for label in by_date[dates[place] or ""]]
                fitting = tuple(label for label in lots if self.standings[label] == Standing.FITS)
                parts.append(Part(dates[run[0] - 1], dates[run[-1] + 1], fitting))
        return parts

    def judge(self, claimed: str) -> Dating:
        """Paper keeps, so any date from the first opening on is possible."""
        if self.covered_from is None or claimed < self.covered_from:
            return "cannot tell"
        reached = [part for part in self.parts if (part.opens or "") <= claimed]
        if any(part.lots for part in reached):
            return "possible"
        return "cannot tell" if reached or self.undated else "predates"


def judge(histories: Sequence[History], claimed: str, *, sampled: bool) -> Dating:
    """`predates` needs every plausible manufacturer to say so, and a fabric that is surely among the references."""
    answers = {history.judge(claimed) for history in histories}
    if "possible" in answers:
        return "possible"
    return "predates" if sampled and answers == {"predates"} else "cannot tell"


def fitting_parts(histories: Iterable[History]) -> list[tuple[str, Part]]:
    return [(history.manufacturer, part) for history in histories for part in history.parts if part.lots]
