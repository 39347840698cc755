"""A log's curves as its file holds them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exemplar.errors import InputError, UnstatedError
from exemplar.readers.tables import Table
from exemplar.readers.units import METRES
from exemplar.records import File

NULLS = (-999.25, -999.0, -9999.0, -9999.25)  # often used whatever the header says


@dataclass(frozen=True)
class Curve:
    mnemonic: str
    unit: str
    values: NDArray[np.float64]  # NaN where the tool gave no reading


@dataclass(frozen=True)
class Column:
    """A curve that is parsed only once it is wanted: the others may hold text, and a log may have hundreds."""

    mnemonic: str
    unit: str
    description: str
    values: Callable[[], NDArray[np.float64]]
    parameter: bool = False  # one value in the header, for the whole log


def readings(table: Table, name: str, *nulls: float, depths: bool = False) -> NDArray[np.float64]:
    """A column's numbers, NaN where there is none."""
    try:
        values, errors = (table.without_thousands([name]) if depths else table).numbers([name])
    except UnstatedError as doubt:  # an examination has no option that could answer it
        raise InputError(f"{doubt.cause}; write thousands unmarked, and decimals as in 2.4500", doubt.file) from None
    if errors:
        raise errors[min(errors)]
    return np.where(np.isin(values[:, 0], (*NULLS, *nulls)), np.nan, values[:, 0])


def metres(unit: str, file: File) -> float:
    if not unit:
        cause = "nothing says whether these depths are in metres or feet"
        raise UnstatedError(cause, file.name, column="log_unit", choices=tuple(METRES))
    return METRES[unit]
