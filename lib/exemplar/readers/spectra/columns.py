"""Which columns of a file are spectra. An instrument writes its dark, reference and raw readings beside the result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from exemplar.errors import UnstatedError
from exemplar.readers.spectra.curves import EVERY, QUANTITIES, Values, spelled
from exemplar.readers.tables import column_name

# A heading has a role only if it says nothing else: "White" is a panel, and "White oak" a label.
ROLES = {
    "spread": r"sd|std|st_?dev|dev|standard|deviation|error|err|uncertainty|sigma|snr|noise|pixel|pix|index|channel",
    "dark": r"dark|dunkel|noir|background|bkg|baseline",
    "reference": r"ref|reference|referenz|référence|white|blank|panel",
    "sample": r"sample|target|tgt|scope|raw|probe|échantillon|measurement",
}
FILLER = r"counts?|cts|signal|spectrum|intensity|norm|dn|rad|irr|irrad|(ir)?radiance|unitless|a|u|au|adc|data|value|no"
GENERIC = re.compile(r"(?:y|value|spectrum|column|col|sample|scan|processed|result)?_?\d*")
RESULTS = ("absorbance", "kubelka-munk", "reflectance", "transmittance")
RATIO = "sample over reference"
MOST_OF_ONE_SAMPLE = 5  # columns; no instrument was seen to write more for one sample
# Spectra of several samples have levels within this factor of each other, as a dark reading and a result do not.
ALIKE_UNNAMED, ALIKE_NAMED = 5, 50


@dataclass(frozen=True)
class Choice:
    spectra: list[int]
    # Where the one spectrum is (sample - dark) / (reference - dark).
    reference: int | None = None
    dark: int | None = None


def is_name(heading: str) -> bool:
    """Whether it can be a label."""
    return not spelled(heading, QUANTITIES) and not GENERIC.fullmatch(column_name(heading))


def choose(
    headings: Mapping[int, str], values: Sequence[Values], stated: Mapping[str, str], *, preamble: bool
) -> Choice:
    """Among these columns, by index. Raises UnstatedError where the file does not show which are meant."""
    roles = {index: _role(heading) for index, heading in headings.items()}
    measured = [index for index, role in roles.items() if role != "spread"] or list(roles)
    results = [index for index in measured if roles[index] == "result"]
    lights = {roles[index]: index for index in measured if roles[index] in ("dark", "reference")}
    if len(measured) == 1:
        return Choice(measured)
    if results and len({spelled(headings[index], QUANTITIES) for index in results}) == 1:
        return Choice(results)
    if not results and not lights and _are_alike(headings, values, measured, preamble=preamble):
        return Choice(measured)

    choices = {_shown(headings, index): Choice([index]) for index in (results or measured)[:20]}
    samples = [index for index in measured if index not in lights.values()]
    if not results and "reference" in lights and len(samples) == 1:
        choices = {RATIO: Choice(samples, lights["reference"], lights.get("dark"))} | choices
    if not results and lights and len(samples) > 1:
        choices[f"all but {' and '.join(headings[index] for index in lights.values())}"] = Choice(samples)
    choices["all"] = Choice(measured)
    answers = {text.casefold(): choice for text, choice in choices.items()} | {EVERY: choices["all"]}
    if chosen := answers.get(stated.get("column", "").casefold()):
        return chosen
    cause = "it has several columns of values, and nothing shows which of them are spectra of samples"
    raise UnstatedError(cause, column="column", choices=list(choices))


def _role(heading: str) -> str:
    words = [word for word in column_name(heading).split("_") if not re.fullmatch(FILLER, word)]
    found = [next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, word)), "") for word in words]
    if "spread" in found and spelled(heading, QUANTITIES):  # "Reflectance SD"
        return "spread"
    if (spelled(heading, QUANTITIES) in RESULTS and set(found) - {""} <= {"sample"}) or words == ["processed"]:
        return "result"
    if re.fullmatch(r"(?i)tgt\W+ref\W*", heading):
        return "result"
    return next(role for role in ROLES if role in found) if found and all(found) else ""


def _are_alike(headings: Mapping[int, str], values: Sequence[Values], among: list[int], *, preamble: bool) -> bool:
    if len(among) > MOST_OF_ONE_SAMPLE:
        return True
    named = all(headings[index] for index in among)
    levels = [np.nanquantile(np.abs(values[index]), 0.9) for index in among]
    return (named or not preamble) and max(levels) <= (ALIKE_NAMED if named else ALIKE_UNNAMED) * min(levels)


def _shown(headings: Mapping[int, str], index: int) -> str:
    unique = headings[index] and list(headings.values()).count(headings[index]) == 1
    return headings[index] if unique else f"column {index + 1}"
