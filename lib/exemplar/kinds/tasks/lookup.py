"""Finding the sources that show some typed values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from exemplar.options import Option, Settings
from exemplar.records import Exhibit

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Nearest(NamedTuple):
    """Each source's nearest point to each centre, as arrays of centres by sources. Sources are in order of label."""

    distance: NDArray[Any]  # infinite where it has none within the radius
    point: NDArray[Any]  # x and y in a last axis
    rank: NDArray[Any]  # from 1
    inside: NDArray[Any]  # how many of the source's points lie within the radius


class PointIndex(Protocol):
    """The "points" of a collection's references."""

    def near(self, centres: Sequence[tuple[float, float]], radius: float, rank: int | None = None) -> Nearest:
        """Among the points of any rank, or of this one."""

    def source_column(self, name: str) -> NDArray[Any]:
        """Each source's `label`, or its value of one of the kind's `source_columns`; None where it has none."""

    def source_count(self) -> int: ...

    def sample(self, limit: int) -> list[tuple[str, int, float, float]]:
        """Label, rank, x and y of at most `limit` points, for a map."""


@dataclass(frozen=True)
class Lookup:
    rows: Sequence[Mapping[str, Any]]  # JSON data, a row a source, nearest first
    statements: tuple[str, ...] = ()


class LooksUp(ABC):
    """For a kind with a feature named "points"."""

    query: ClassVar[tuple[Option, ...]]

    @abstractmethod
    def look_up(self, query: Settings, index: PointIndex) -> Lookup: ...

    def lookup_exhibits(self, query: Settings, result: Lookup, index: PointIndex) -> list[Exhibit]:
        return []
