"""Typed fields, from which pages make widgets and the command line makes flags."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass, field
from typing import Any, Literal

from exemplar.errors import InputError
from exemplar.numerals import DOUBTFUL_COMMA, parse_number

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
    noted: bool = True  # a finding says so where the kept value was assumed; not for one that only references need
    past: bool = False  # a date that may not be after today
    check: Callable[[str], object] | None = None  # raises InputError for a text that cannot be used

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
        if self.check:
            self.check(typed)
        if self.past and typed > datetime.date.today().isoformat():
            raise InputError(f"{self.label} must not be in the future, as {typed} is")
        if self.minimum is not None and typed < self.minimum:
            raise InputError(f"{self.label} must be at least {self.minimum:g}, not {value}")
        if self.maximum is not None and typed > self.maximum:
            raise InputError(f"{self.label} must be at most {self.maximum:g}, not {value}")
        return typed

    def _typed(self, value: Any) -> Any:
        text = unicodedata.normalize("NFC", str(value).strip())
        match self.type:
            case "int":
                number = self._number(value, text)
                if not number.is_integer():
                    raise ValueError(text)
                return value if type(value) is int else int(number)
            case "float":
                return self._number(value, text)
            case "bool":
                return YES_NO[text.casefold()]
            case "date":
                return datetime.date.fromisoformat(text).isoformat()
            case "file":
                return value
            case _:
                return text

    def _number(self, value: Any, text: str) -> float:
        """10,000 could be ten. The option's range settles that, or else its zeros, which nobody types as decimals."""
        lowest = -math.inf if self.minimum is None else self.minimum
        highest = math.inf if self.maximum is None else self.maximum
        try:
            if not isinstance(value, str):
                return parse_number(text, mark=".")
            if not re.match(DOUBTFUL_COMMA, text):
                # In 10.000 the point is in doubt only where the option is known to run to thousands.
                large = text.endswith(".000") and 1000 * parse_number(text, mark=".") <= highest < math.inf
                return parse_number(text, large=large)
            whole, decimal = (parse_number(text, mark=mark) for mark in ".,")
            if not lowest <= whole <= highest:
                return decimal
            if self.type == "int" or text.endswith(",000") or not lowest <= decimal <= highest:
                return whole
            return parse_number(text)
        except InputError as error:
            if "thousands" not in error.cause:
                raise ValueError(text) from None
            raise InputError(f"{self.label}: {error.cause}") from None


@dataclass(frozen=True)
class YesNoColumn:
    """A column that a kind answers with yes or no. The names of folders can set it too."""

    name: str
    label: str
    headings: tuple[str, ...] = ()  # other spellings, as column names
    words: Mapping[str, bool] = field(default_factory=dict)  # cells that also answer it
    folders: Mapping[str, bool] = field(default_factory=dict)

    def spelled(self, text: str) -> str:
        answer = {**YES_NO, **self.words}.get(re.sub(r"[.,]0+$", "", text.casefold()))  # a spreadsheet's 1.0
        if answer is None:
            raise InputError(f"'{text[:40]}' under {self.name} is not yes or no")
        return "yes" if answer else "no"


def settle(options: Iterable[Option], given: Settings) -> dict[str, Any]:
    """A value for each option: the given one, checked, or its default."""
    return {option.name: option.convert(given.get(option.name)) for option in options}
