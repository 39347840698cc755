"""Holding questioned items against references, and showing why a finding came out as it did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar

from exemplar.errors import InputError
from exemplar.evidence.engine import Answer, Method, Subject
from exemplar.evidence.rates import RATES
from exemplar.kinds.tables import LabTable
from exemplar.options import Option, Settings
from exemplar.records import Exhibit, Finding, Flag, Measurement, References


@dataclass(frozen=True)
class Examination:
    """An answer for each questioned reading, and what produced them."""

    method: str
    settings: Settings
    references: References
    answers: Sequence[Answer]

    @cached_property
    def questioned(self) -> list[Measurement]:
        return [answer.readings[0] for answer in self.answers]

    @cached_property
    def findings(self) -> list[Finding]:
        return [answer.finding for answer in self.answers]

    @property
    def model(self) -> Any:
        """Of the first answer; a method that adapts to an item has one for each."""
        return self.answers[0].model


class Examines(Subject):
    methods: ClassVar[Mapping[str, str]]  # name to "module:Class"; the first is the default
    identifies: ClassVar[bool] = True  # False for a kind that only weighs a claimed source
    limits: ClassVar[tuple[str, ...]]  # what a finding of this kind cannot say, for reports
    options: ClassVar[tuple[Option, ...]] = RATES  # of an examination; only `validated` ones reach a fit
    view_options: ClassVar[tuple[Option, ...]] = ()  # these change only the exhibits
    tables: ClassVar[tuple[LabTable, ...]] = ()  # that the lab keeps for all its collections, each given as a setting
    exports: ClassVar[Mapping[str, str]] = {}  # what `export` writes, by the file's ending

    @property
    def default_method(self) -> str:
        return next(iter(self.methods))

    def method(self, name: str) -> Method:
        if name not in self.methods:
            raise InputError(f"there is no method '{name}' here; choose from {', '.join(self.methods)}")
        method: Method = resolve_name(self.methods[name])()
        return method

    def offers(self, option: Option, measurement: Measurement) -> bool:
        """Whether a view option applies to this item."""
        return True

    def exhibits(self, examination: Examination, index: int) -> list[Exhibit]:
        """What shows why one finding came out as it did, the most telling first."""
        return []

    def overview(self, examination: Examination) -> list[Exhibit]:
        """What shows several findings together."""
        return []

    def case_exhibits(self, findings: Sequence[Finding]) -> list[Exhibit]:
        """What shows a case's saved findings together."""
        return []

    def export(self, examination: Examination, ending: str) -> bytes:
        raise NotImplementedError

    def review(self, references: References) -> tuple[list[Flag], list[Exhibit]]:
        """Doubts for the curator, beyond the copies and mislabels that the engine finds."""
        return [], []
