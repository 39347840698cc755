"""Typed fields, from which pages make widgets and the command line makes flags."""

import datetime
import math
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from typing import Any, Literal

from exemplar.errors import InputError

# Values are JSON's own, so that a finding can record them: a date is ISO text.
# The one exception is a "file" option, whose value is a `records.File`.
Settings = Mapping[str, Any]

YES_NO = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    type: Literal["text", "int", "float", "bool", "date", "file"] = "text"
    default: Any = None
    help: str = ""
    choices: tuple[Any, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    many: bool = False  # the value is a list
    validated: bool = False  # an option of a kind that changes its error rates, as a claimed date does not
    kept: bool = False  # a unit that, once a curator states it, stays with the collection

    def convert(self, value: Any) -> Any:
        """The value in this option's type; the default where it is empty."""
        if value is None or (isinstance(value, Sized) and not len(value)):
            return self.default
        if self.many:
            several = isinstance(value, Iterable) and not isinstance(value, str)
            return [self._one(each) for each in (value if several else [value])]
        return self._one(value)

    def _one(self, value: Any) -> Any:
        try:
            typed = self._typed(value)
        except (KeyError, ValueError):
            wanted = {"int": "a whole number", "bool": "yes or no", "date": "a date such as 2021-03-31"}
            raise InputError(f"{self.label} must be {wanted.get(self.type, 'a number')}, not '{value}'") from None
        if self.choices:
            spelled = {str(choice).casefold(): choice for choice in self.choices}
            if str(typed).casefold() not in spelled:
                raise InputError(f"{self.label} must be one of {', '.join(map(str, self.choices))}, not '{value}'")
            return spelled[str(typed).casefold()]
        if self.minimum is not None and typed < self.minimum:
            raise InputError(f"{self.label} must be at least {self.minimum:g}, not {value}")
        if self.maximum is not None and typed > self.maximum:
            raise InputError(f"{self.label} must be at most {self.maximum:g}, not {value}")
        return typed

    def _typed(self, value: Any) -> Any:
        text = str(value).strip()
        match self.type:
            case "int":
                return int(text)
            case "float":
                number = float(text.replace(",", "."))
                if not math.isfinite(number):
                    raise ValueError(text)
                return number
            case "bool":
                return YES_NO[text.casefold()]
            case "date":
                return datetime.date.fromisoformat(text).isoformat()
            case "file":
                return value
            case _:
                return text


def settle(options: Iterable[Option], given: Settings) -> dict[str, Any]:
    """A value for each option: the given one, checked, or its default."""
    return {option.name: option.convert(given.get(option.name)) for option in options}
