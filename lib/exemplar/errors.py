"""Faults that a user can mend. Commands and pages show their text and no traceback."""

from collections.abc import Sequence


class ExemplarError(Exception):
    """Something that stopped the work, said in the user's words."""


class InputError(ExemplarError):
    """Bad input: the file, the place in it, and the cause."""

    def __init__(self, cause: str, file: str = "", place: str = "") -> None:
        super().__init__(cause)
        self.cause, self.file, self.place = cause, file, place

    @property
    def item(self) -> str:
        return ", ".join(part for part in (self.file, self.place) if part)

    def __str__(self) -> str:
        return f"{self.item}: {self.cause}" if self.item else self.cause


class UnstatedError(InputError):
    """A value that nothing states and that must not be guessed. Pages ask for it; commands name the flag."""

    def __init__(
        self,
        cause: str,
        file: str = "",
        place: str = "",
        *,
        column: str = "",
        choices: Sequence[str] = (),
        implied: str = "",
    ) -> None:
        super().__init__(cause, file, place)
        self.column, self.choices = column, tuple(choices)
        self.implied = implied  # what a release that did not ask took, and so the answer for whatever it stored


class DownloadNeededError(ExemplarError):
    """Pretrained weights are not on this machine, and the user has not agreed to fetch them."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class BusyError(ExemplarError):
    """Another process held the database for too long."""


class ConflictError(ExemplarError):
    """Someone else changed the record first."""


class NotAllowedError(ExemplarError):
    """The user's role does not allow this."""
