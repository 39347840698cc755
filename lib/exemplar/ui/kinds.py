"""The kinds that a page can offer."""

import logging

from exemplar.evidence.wording import counted
from exemplar.kinds import kind_names, load_kind
from exemplar.kinds.base import Kind
from exemplar.store.collections import Collection
from exemplar.ui.text import notice

log = logging.getLogger("exemplar")


def working_kinds(*, report: bool = False) -> dict[str, Kind]:
    """By name. One that fails to load is left out, and with `report` the page says so."""
    found = {}
    for name in kind_names():
        try:
            found[name] = load_kind(name)
        except Exception as error:  # another package's kind can fail in any way
            if report:
                log.exception("The kind %s could not be loaded.", name)
                notice(f"The kind {name} could not be loaded ({error}). Install it again. The others work.", "bad")
    return found


def size_of(collection: Collection) -> str:
    kind = working_kinds().get(collection.kind, Kind)
    sources = counted(collection.sources, kind.source_word, kind.source_plural)
    return f"{counted(collection.measurements, 'reference')}, {sources}"
