"""What a kind gives to the shared pages and commands."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, cast

from exemplar.errors import InputError
from exemplar.kinds.tasks.comparing import Compares
from exemplar.kinds.tasks.examining import Examines
from exemplar.kinds.tasks.lookup import LooksUp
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
        return cast(LooksUp, self)

    @property
    def comparisons(self) -> Compares:
        self.require("compare")
        return cast(Compares, self)

    def question(self, task: Task, stated: Mapping[str, Any]) -> str:
        """What one finding answers, given its settings and the item's columns. Empty for the general wording."""
        return ""

    @abstractmethod
    def example(self, folder: Path) -> Example:
        """Write a small, seeded, simulated example into an empty folder."""
