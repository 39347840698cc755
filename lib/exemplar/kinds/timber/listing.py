"""The curator's dated table of protected taxa, and what it says of a taxon."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import polars as pl

from exemplar.errors import InputError, UnstatedError
from exemplar.kinds.timber.taxa import Taxon, latin_name, rank_of
from exemplar.readers.tables import column_name, read_table
from exemplar.readers.tables.dates import read_dates
from exemplar.records import Exhibit, File

MOST_ROWS = 100_000  # the whole CITES checklist has about 40,000
HEADINGS = {
    "taxon": ("taxon", "scientific_name", "full_name", "name", "species"),
    "appendix": ("appendix", "annex", "listing", "current_listing"),
    "annotation": ("annotation", "annotations"),
    "populations": ("populations", "population"),
    "family": ("family",),
    "synonyms": ("synonyms", "synonym"),
    "source": ("source",),
    "date": ("date", "as_of", "valid_from"),
}
EXEMPT = ("not listed", "unlisted", "none", "no", "nc", "excluded", "exempt")

Status = Literal["listed", "not listed", "unknown"]


@dataclass(frozen=True)
class Entry:
    taxon: str  # as written
    name: str  # a tidy binomial, genus or higher taxon
    appendix: str  # empty for a taxon that is excepted from a wider entry
    annotation: str
    populations: str
    family: str
    synonyms: tuple[str, ...]
    source: str
    date: str

    @property
    def partial(self) -> bool:
        """Whether it speaks of only part of the taxon that it names."""
        return bool(self.populations or re.search(r"\b(var|subsp|ssp|forma)\b", self.taxon))

    def __str__(self) -> str:
        appendix = f"Appendix {self.appendix}" if re.fullmatch(r"[IV/, ]+|\d", self.appendix) else self.appendix
        terms = [appendix, self.annotation and f"annotation: {self.annotation}"]
        terms.append(self.populations and f"populations: {self.populations}")
        return f"{self.taxon} ({'; '.join(filter(None, terms))})"


@dataclass(frozen=True)
class Listing:
    file: File
    entries: tuple[Entry, ...]

    @cached_property
    def listed(self) -> list[Entry]:
        return [each for each in self.entries if each.appendix]

    @cached_property
    def source(self) -> str:
        return "; ".join(sorted({each.source for each in self.entries})[:5])

    @cached_property
    def date(self) -> str:
        return max(each.date for each in self.entries)

    @cached_property
    def families(self) -> dict[str, str]:
        """By genus, where the table gives one."""
        return {each.name.split()[0]: each.family for each in self.entries if each.family}

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for each in self.entries:
            for name in (each.name, *each.synonyms):
                found.setdefault(name, []).append(each)
        return found

    def completed(self, taxon: Taxon) -> Taxon:
        """With the family that the table gives its genus, where the curator gave none."""
        family = "" if taxon.family else self.families.get(taxon.genus, "")
        return replace(taxon, higher=(family, *taxon.higher)) if family else taxon

    def status(self, taxon: Taxon) -> tuple[Status, list[Entry]]:
        """With the entries that decide it, or that might apply where it is unknown. The narrowest entry holds."""
        taxon = self.completed(taxon)
        # A label in an older genus keeps that genus's entry as well as the one that the curator names.
        for name in (taxon.species, taxon.genus, taxon.species.partition(" ")[0], *taxon.higher):
            entries = self._by_name.get(name, [])
            if listed := [each for each in entries if each.appendix]:
                return "listed", listed
            if any(not each.partial for each in entries):
                return "not listed", []
        known = {rank_of(name) for name in (taxon.species, taxon.genus, *taxon.higher) if name}
        possible = [
            each
            for each in self.listed
            if rank_of(each.name) not in known
            and not (taxon.genus and " " in each.name and each.name.split()[0] != taxon.genus)
        ]
        return ("unknown", possible) if possible else ("not listed", [])


@lru_cache(maxsize=4)
def _read(file: File, sha256: str) -> Listing:
    try:
        table = read_table(file, {}, is_header=lambda names: any(name in HEADINGS["appendix"] for name in names))
        if len(table.lines) > MOST_ROWS:
            raise InputError(f"a listing table may hold at most {MOST_ROWS:,} rows", file.name)
        # By the headings as written: to the table reader, a source or a species is a label.
        written = dict(zip(map(column_name, table.headers), table.cells.get_columns(), strict=True))
        columns = {
            name: next((written[each] for each in spellings if each in written), None)
            for name, spellings in HEADINGS.items()
        }
        if missing := [name for name in ("taxon", "source", "date") if columns[name] is None]:
            raise InputError(f"a listing table needs a column headed {missing[0]}; see the template", file.name)
        cells = pl.DataFrame({name: each for name, each in columns.items() if each is not None})
        # An edition's source and date are often written once.
        cells = cells.with_columns(pl.col("source", "date").forward_fill()).fill_null("")
        dates = read_dates(filter(None, cells["date"]), "")
    except UnstatedError as doubt:
        raise InputError(f"{doubt.cause}; write dates as 2024-01-31, and save one sheet as UTF-8", file.name) from None
    entries = []
    for number, row in enumerate(cells.iter_rows(named=True)):
        try:
            entries.append(_entry(row, dates.get(row["date"])))
        except InputError as error:
            raise table.error(number, error.cause) from None
    return Listing(file, tuple(sorted(entries, key=lambda each: (each.name, str(each)))))


def read_listing(file: File) -> Listing:
    """A table with any row that cannot be read is refused whole, since a missing entry would read as a clearance."""
    return _read(file, file.sha256)


def show_listing(file: File) -> Exhibit:
    listing = read_listing(file)
    rows = [
        {
            "Taxon": each.taxon,
            "Read as": f"the {rank_of(each.name)} {each.name}",
            "Appendix": each.appendix or "not listed",
            "Annotation": each.annotation,
            "Populations": each.populations,
            "Family": each.family,
            "Synonyms": ", ".join(each.synonyms),
            "Source": each.source,
            "Date": each.date,
        }
        for each in listing.entries
    ]
    caption = f"{file.name}: {len(listing.listed):,} listed, from {listing.source}, dated {listing.date}."
    return Exhibit("Listing table", pl.DataFrame(rows), caption)


def _entry(row: Mapping[str, str], date: str | None) -> Entry:
    for name in ("taxon", "appendix", "source", "date"):
        if not row[name]:
            raise InputError(f"the row has no {name}")
    if not date:
        raise InputError(f"'{row['date'][:40]}' under date is not a whole date such as 2024-01-31")
    if re.search(r"[;/]|, *[A-Z][a-z]* [a-z]{3}|, *[A-Z]\. ?[a-z]{3}", row["taxon"]):
        raise InputError(f"'{row['taxon'][:60]}' names several taxa; give each its own row")
    synonyms = [each for each in re.split(r"[;,]", row.get("synonyms", "")) if each.strip()]
    name, *others = map(_name, (row["taxon"], *synonyms))
    return Entry(
        row["taxon"],
        name,
        "" if row["appendix"].casefold() in EXEMPT else row["appendix"],
        row.get("annotation", ""),
        "" if row.get("populations", "").casefold() == "all" else row.get("populations", ""),
        latin_name(row.get("family", "")),
        tuple(others),
        row["source"],
        date,
    )


def _name(text: str) -> str:
    # In "Gonystylus Teijsm. & Binn." the second word is an author, and the entry is the whole genus.
    name = latin_name(re.sub(r"^\s*([A-Z][a-z]+) [A-Z]\w*(?:\.| &| ex ).*", r"\1", text))
    if not name:
        raise InputError(f"'{text[:60]}' is not a Latin name written in full, such as Dalbergia nigra")
    return name
