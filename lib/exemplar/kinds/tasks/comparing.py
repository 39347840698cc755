"""Holding questioned items against each other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from exemplar.records import Exhibit, Finding, Measurement, References


class Compares(ABC):
    comparison: ClassVar[str]  # how it works, for reports
    comparison_limits: ClassVar[tuple[str, ...]] = ()  # what it cannot say

    @abstractmethod
    def compare(self, pages: Sequence[Measurement]) -> Finding:
        """One finding for all. `details["pages"]` has `item`, `page` and `group` for each, in order.

        One that could not be measured has no features, and gets the group None. `match` says that all are alike.
        """

    def compare_exhibits(self, pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
        return []


class ComparesByCollection(Compares):
    """For a kind whose differences mean little until a collection gives their scale."""

    @abstractmethod
    def compare(self, pages: Sequence[Measurement], references: References | None = None) -> Finding: ...
