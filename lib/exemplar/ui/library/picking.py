"""Choosing rows of a list by what they are, so that a change to the list never changes the choice."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from exemplar.ui.state.forms import Form

Record = TypeVar("Record")
LIST_AND_PANEL = 2.2, 1
EMPTY = "There are no references yet. A curator adds them under Import."


@dataclass
class Picking(Generic[Record]):
    filters: Form = field(default_factory=Form)
    chosen: list[Record] = field(default_factory=list)
    among: object = None

    def keep_among(self, which: object) -> None:
        """A choice made in one list does not pass to another."""
        if which != self.among:
            self.among, self.chosen = which, []

    def offer_several(self) -> bool:
        return self.filters.tick("several", "Choose several", width="content")

    def click(self, record: Record) -> None:
        if not self.filters.typed.get("several"):
            self.chosen = [record]
        elif record in self.chosen:
            self.chosen.remove(record)
        else:
            self.chosen.append(record)
