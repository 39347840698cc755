"""What an examination gives: a finding for each reading and for each object, and their exhibits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.kinds.tasks.examining import Examination
from exemplar.lab.examine.fitting import with_files
from exemplar.lab.intake import Intake
from exemplar.options import Settings
from exemplar.records import Exhibit, File, Finding, Measurement


@dataclass(frozen=True)
class Examined:
    """One object: the finding about it, and the places of its readings in `Result.findings`."""

    finding: Finding
    readings: tuple[int, ...]


@dataclass(frozen=True)
class Result(Sequence[Finding | InputError]):
    """A finding, or the error that stopped one, for each questioned item in the order given."""

    kind: Kind
    answers: Sequence[Finding | InputError]
    questioned: Sequence[Measurement]  # those that have a finding; for a comparison, the pages
    examination: Examination | None = None  # None for a comparison
    intake: Intake | None = None  # keeps unpacked files

    def __getitem__(self, index: Any) -> Any:
        return self.answers[index]

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def findings(self) -> list[Finding]:
        return [answer for answer in self.answers if isinstance(answer, Finding)]

    @property
    def objects(self) -> list[Examined]:
        """One finding for each object, in order of its first reading."""
        findings, readings = self.findings, dict[object, list[int]]()
        for index, finding in enumerate(findings):
            readings.setdefault(id(finding.combined or finding), []).append(index)
        return [Examined(findings[own[0]].combined or findings[own[0]], tuple(own)) for own in readings.values()]

    @property
    def errors(self) -> list[InputError]:
        return [answer for answer in self.answers if isinstance(answer, InputError)]

    def settings(self, view: Settings | None = None) -> Settings:
        return self._viewed(view).settings if self.examination else {}

    def files(self, view: Settings | None = None) -> dict[str, File]:
        """By hash: every file that the findings cite."""
        read = [file for each in self.questioned for file in each.files.values()]
        return {file.sha256: file for file in (*read, *self.settings(view).values()) if isinstance(file, File)}

    def exhibits(self, index: int = 0, view: Settings | None = None) -> list[Exhibit]:
        """The charts and pictures of `findings[index]`."""
        if self.examination is None:
            return self.kind.comparisons.compare_exhibits(self.questioned, self.findings[0])
        return self.kind.exhibits(self._viewed(view), index)

    def overview(self, view: Settings | None = None) -> list[Exhibit]:
        return self.kind.overview(self._viewed(view)) if self.examination and len(self.findings) > 1 else []

    def export(self, ending: str, view: Settings | None = None) -> bytes:
        """The findings as a file of one of the kind's `exports`."""
        if self.examination is None or ending not in self.kind.exports:
            raise InputError(f"these findings cannot be written as {ending}")
        return self.kind.export(self._viewed(view), ending)

    def _viewed(self, view: Settings | None) -> Examination:
        assert self.examination is not None
        shown = with_files([option for option in self.kind.view_options if option.name in (view or {})], view or {})
        return replace(self.examination, settings={**self.examination.settings, **shown})
