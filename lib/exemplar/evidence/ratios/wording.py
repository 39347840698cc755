"""A likelihood ratio in words, on the lab's own scale."""

import math
import re
from itertools import pairwise

from exemplar.errors import InputError
from exemplar.options import Option

DEFAULT_SCALE = "weak to 10; moderate to 100; moderately strong to 1,000; strong to 10,000; very strong"

Scale = list[tuple[str, float]]

_STEP = re.compile(r"(\D+?)(?:(?:\s+(?:up\s+)?to\s+|\s*[:=]\s*|\s+)(\d{1,3}(?:[, ]\d{3})+|\d+(?:\.\d{1,2})?))?")


def read_scale(text: str) -> Scale:
    scale = []
    for part in filter(None, map(str.strip, re.split(r"[;\n]|,(?!\d)", text))):
        if not (step := _STEP.fullmatch(part)):
            raise InputError(f"the verbal scale cannot be read at '{part}'; write it as: {DEFAULT_SCALE}")
        scale.append((step[1], float(re.sub("[, ]", "", step[2])) if step[2] else math.inf))
    if not scale or any(low >= high for low, high in pairwise([1, *(limit for _, limit in scale)])):
        raise InputError(f"the verbal scale's limits must rise from above 1, as in: {DEFAULT_SCALE}")
    return scale


def strength(log10_lr: float, scale: Scale) -> str:
    return next((words for words, limit in scale if abs(log10_lr) < math.log10(limit)), scale[-1][0])


def times(log10_lr: float) -> str:
    """The ratio or its inverse to two figures, rounded down so that it never passes a limit that the ratio has not."""
    ratio = 10 ** abs(log10_lr)
    step = 10.0 ** (math.floor(abs(log10_lr)) - 1)
    return f"{math.floor(ratio / step + 1e-9) * step:,.{int(ratio < 10)}f}"


VERBAL_SCALE = Option(
    "verbal_scale",
    "Verbal scale",
    default=DEFAULT_SCALE,
    help="The words for a likelihood ratio, each with the ratio up to which it holds. The last may have no limit.",
    check=read_scale,
)
DECISIVE_RATIO = Option(
    "decisive_ratio",
    "Ratio needed for a verdict",
    "float",
    10.0,
    "A likelihood ratio below this, either way, is inconclusive.",
    minimum=2,
    maximum=1_000_000,
    validated=True,
)
