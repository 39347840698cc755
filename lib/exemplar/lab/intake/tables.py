"""The tables that the intake reads itself: lists of files, and details of sources."""

import re

from exemplar.kinds.base import Kind
from exemplar.lab.measuring import Item
from exemplar.lab.stated import PART
from exemplar.readers.tables import Table, find_table, is_narrow, read_table
from exemplar.records import Measurement


def file_list(kind: Kind, given: Measurement, stated: dict[str, str]) -> tuple[Table, list[Item]]:
    """The table and its rows, with the numbers that the kind reads spelled one way. Only the whole can settle that."""
    table = read_table(given.file, stated, is_header=lambda names: "file" in names, rename=kind.rename_column)
    if PART not in table.names:  # an export already has them so
        large = [name for name in table.names if name == "dpi" or re.fullmatch(kind.large_columns, name)]
        known = {"page", *large, *(each.name for each in kind.columns if each.type in ("int", "float"))}
        table = table.without_thousands(large).with_plain_numbers([name for name in table.names if name in known])
    return table, table.rows(given, dates=_dates(kind))


def source_details(kind: Kind, given: Measurement) -> list[Item]:
    """The rows of a table that has labels and their sources' columns, and nothing else; none for any other file."""
    allowed = {"label", *(each.name for each in kind.source_columns)}
    if not kind.source_columns or not is_narrow(given.file, len(allowed) + 2):
        return []
    table = find_table(given.file, given.columns, is_header=lambda names: {"label"} < set(names) <= allowed)
    return table.rows(given, dates=_dates(kind)) if table else []


def _dates(kind: Kind) -> list[str]:
    return [each.name for each in (*kind.source_columns, *kind.options) if each.type == "date"]
