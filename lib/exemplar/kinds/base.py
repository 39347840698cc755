"""What a kind gives to the shared pages and commands."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.evidence.engine import Method as _Method
from exemplar.kinds.tasks.comparing import Compares
from exemplar.kinds.tasks.examining import Examines
from exemplar.kinds.tasks.lookup import LooksUp
from exemplar.kinds.tasks.lookup import Lookup as Lookup  # OLD
from exemplar.kinds.tasks.lookup import Nearest as Nearest  # OLD
from exemplar.kinds.tasks.lookup import PointIndex as PointIndex  # OLD
from exemplar.kinds.tasks.reading import Reads
from exemplar.records import Task


@dataclass(frozen=True)
class Example:
    """A simulated collection, and items to try against it."""

    references: Path  # as `add` reads it
    questioned: Mapping[str, Path]  # by a caption such as "A sheet of lot L03"
    documents: Mapping[str, Path] = field(default_factory=dict)  # for `compare`


class Kind(Reads, Examines):
    """One kind of evidence. It may also inherit `LooksUp` and `Compares`. Importing one must stay cheap."""

    title: ClassVar[str]
    summary: ClassVar[str]  # the job in a sentence, for the home page
    terms: ClassVar[Mapping[str, str]] = {}  # each term of art that it prints, with a plain sentence
    prompts: ClassVar[Mapping[Task, str]] = {}  # each task's question, in the examiner's words

    @property
    def tasks(self) -> tuple[Task, ...]:
        able: dict[Task, bool] = {
            "lookup": isinstance(self, LooksUp),
            "identify": self.identifies,
            "verify": True,
            "compare": isinstance(self, Compares),
        }
        return tuple(task for task, can in able.items() if can)

    def require(self, task: Task) -> None:
        if task not in self.tasks:
            raise InputError(f"the kind {self.title.lower()} cannot {task}; use {' or '.join(self.tasks)}")

    @property
    def lookups(self) -> LooksUp:
        self.require("lookup")
        return self  # type: ignore[return-value]

    @property
    def comparisons(self) -> Compares:
        self.require("compare")
        return self  # type: ignore[return-value]

    def question(self, task: Task, stated: Mapping[str, Any]) -> str:
        """What one finding answers, given its settings and the item's columns. Empty for the general wording."""
        return ""

    @abstractmethod
    def example(self, folder: Path) -> Example:
        """Write a small, seeded, simulated example into an empty folder."""

    # OLD: all below goes once every kind is on the engine.
    query: ClassVar[tuple[Any, ...]] = ()
    comparison: ClassVar[str] = ""
    comparison_limits: ClassVar[tuple[str, ...]] = ()

    def conclude(self, examination: Any) -> Any:
        return examination.findings

    def trials(self, method: Any, references: Any, settings: Any, progress: Any) -> Any:
        from exemplar.kinds.trials import hold_out

        return hold_out(self, method, references, settings, progress)

    def assess(self, trials: Any, references: Any) -> Any:
        from exemplar.learning.metrics import assess_identification

        return assess_identification(trials)


class Method(_Method, ABC):
    engine = "exemplar.kinds.trials:Old"


@dataclass(frozen=True)
class Examination:
    method: str
    model: Any
    settings: Any
    references: Any
    questioned: Sequence[Any]
    findings: Sequence[Any]
