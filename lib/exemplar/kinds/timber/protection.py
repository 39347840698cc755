"""What a finding says of protection: of its shortlist, and of the listed relatives that it could not test."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from exemplar.evidence import wording
from exemplar.kinds.timber.columns import LISTING
from exemplar.kinds.timber.listing import Entry, Listing, Status, read_listing
from exemplar.kinds.timber.taxa import Taxon, rank_of, taxa_of
from exemplar.options import Settings
from exemplar.records import Finding, Source

NOTES = {"genus": "genus", "family": "family", "trade_name": "trade name", "cites": "CITES note"}
NOTED = 3  # notes are spelled out for a shortlist of at most so many
NAMED = 8  # in one sentence; the finding's details have them all
UNCHECKED_NOTE = (
    "A CITES note is the curator's, and speaks only of that species. No listing table was used, and a protected "
    "relative that the collection lacks is not excluded, so this finding is no clearance."
)

Share = Literal["all", "some", "none", "unknown"]


@dataclass(frozen=True)
class Protection:
    """A collection's sources held against a listing."""

    listing: Listing
    sources: Mapping[str, Source]

    @cached_property
    def taxa(self) -> dict[str, Taxon]:
        return {label: self.listing.completed(taxon) for label, taxon in taxa_of(self.sources).items()}

    @cached_property
    def statuses(self) -> dict[str, tuple[Status, list[Entry]]]:
        return {label: self.listing.status(taxon) for label, taxon in self.taxa.items()}

    @cached_property
    def absent(self) -> list[Entry]:
        """The listed taxa that have no references. No collection holds the whole of a genus or a family."""
        held = {taxon.species for taxon in self.taxa.values()}
        return [each for each in self.listing.listed if held.isdisjoint((each.name, *each.synonyms))]

    def share(self, shortlist: Sequence[str]) -> Share:
        found = {self.statuses[label][0] for label in shortlist}
        if "listed" in found:
            return "all" if len(found) == 1 else "some"
        return "none" if found == {"not listed"} else "unknown"

    def relatives(self, shortlist: Sequence[str]) -> list[Entry]:
        """The absent listed taxa that share a genus with the shortlist, and then those that share a higher taxon."""
        taxa = [self.taxa[label] for label in shortlist]
        genera = {name for each in taxa for name in (each.genus, each.species.partition(" ")[0]) if name}
        higher = {name for each in taxa for name in each.higher}
        near = [each for each in self.absent if genera & {name.split()[0] for name in (each.name, *each.synonyms)}]
        far = [each for each in self.absent if higher & {each.name, self._families.get(each.name.split()[0])}]
        return list(dict.fromkeys(near + far))

    @cached_property
    def _families(self) -> dict[str, str]:
        return self.listing.families | {each.genus: each.family for each in self.taxa.values() if each.family}

    def added_to(self, finding: Finding) -> Finding:
        listing, shortlist = self.listing, finding.shortlist
        share, relatives = self.share(shortlist), self.relatives(shortlist)
        listed = {label: found[1] for label in shortlist if (found := self.statuses[label])[0] == "listed"}
        unchecked = [label for label in shortlist if self.statuses[label][0] == "unknown"]
        details: dict[str, Any] = {
            "shortlist": share,
            "listed": {label: list(map(str, entries)) for label, entries in listed.items()},
            "unchecked": unchecked,
            "absent_relatives": list(dict.fromkeys(each.taxon for each in relatives)),
            "source": listing.source,
            "date": listing.date,
            "sha256": listing.file.sha256,
        }
        sentences = (
            _of_shortlist(share, shortlist, listed),
            unchecked and f"The table cannot be checked for {_some(unchecked)}: give the species, genus and family.",
            any(each.partial for entries in listed.values() for each in entries)
            and "An entry covers only some populations or varieties, which this examination cannot tell apart.",
            self._of_absent(share, relatives),
            f"The listing is the lab's table {listing.file.name}, from {listing.source}, dated {listing.date}.",
        )
        statement = " ".join(each for each in sentences if isinstance(each, str))
        return replace(
            finding, details={**finding.details, "listing": details}, statements=(statement, *finding.statements)
        )

    def _of_absent(self, share: Share, relatives: Sequence[Entry]) -> str | None:
        warning = "" if share == "all" else "This is no clearance. "
        if relatives:
            named = _some(str(each) if rank_of(each.name) == "species" else f"others of {each}" for each in relatives)
            return f"{warning}The collection lacks these listed relatives, and so cannot exclude them: {named}."
        if self.absent and share != "all":
            count = len({each.name for each in self.absent})
            return f"{warning}The collection lacks {count:,} of the listed taxa, wholly or in part."
        return None


def protection_of(sources: Mapping[str, Source], settings: Settings) -> Protection | None:
    file = settings.get(LISTING.name)
    return Protection(read_listing(file), sources) if file else None


def with_protection(findings: Iterable[Finding], sources: Mapping[str, Source], settings: Settings) -> list[Finding]:
    """Each finding with the curator's notes, and with what the lab's listing table says of it."""
    protection = protection_of(sources, settings)
    noted = [_with_notes(each, sources, checked=bool(protection)) for each in findings]
    return [protection.added_to(each) for each in noted] if protection else noted


def _with_notes(finding: Finding, sources: Mapping[str, Source], *, checked: bool) -> Finding:
    labels = dict.fromkeys((*finding.shortlist, *(each.label for each in finding.candidates)))
    notes = {
        label: noted
        for label in labels
        if (noted := {name: text for name in NOTES if (text := sources[label].columns.get(name))})
    }
    shown = [label for label in finding.shortlist if label in notes and len(finding.shortlist) <= NOTED]
    statements = [
        f"{label}: {'; '.join(f'{NOTES[name]}: {text}' for name, text in notes[label].items())}." for label in shown
    ]
    if not checked and any("cites" in notes[label] for label in shown):
        statements.append(UNCHECKED_NOTE)
    return replace(finding, details={**finding.details, "notes": notes}, statements=(*finding.statements, *statements))


def _of_shortlist(share: Share, shortlist: Sequence[str], listed: Mapping[str, Sequence[Entry]]) -> str:
    if not shortlist:
        return "No species is named, so whether the timber is listed is not known."
    under: dict[Entry, list[str]] = {}
    for label, entries in listed.items():
        for each in entries:
            under.setdefault(each, []).append(label)
    named = _some(
        str(each) if labels == [each.taxon] else f"{wording.listed(labels)}, under {each}"
        for each, labels in under.items()
    )
    return {
        "all": f"All of the shortlist is listed: {named}.",
        "some": f"Some of the shortlist is listed, {len(listed)} of its {len(shortlist)}: {named}.",
        "none": "None of the shortlist is listed.",
        "unknown": "Whether the shortlist is listed is not known.",
    }[share]


def _some(names: Iterable[str]) -> str:
    names = list(names)
    more = f"; and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return "; ".join(names[:NAMED]) + more
