"""What a kind whose sources may be timbers tells the evidence engine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from exemplar.evidence.engine import Answer
from exemplar.kinds.tasks.examining import Examines
from exemplar.kinds.timber.columns import LISTING, TAXON_COLUMNS
from exemplar.kinds.timber.taxa import latin_name, ranks
from exemplar.options import Settings
from exemplar.records import Figure, Finding, References, Source, Trial


class Timbers(Examines):
    """It adds nothing to a collection whose sources have no genus, family or notes."""

    source_columns = TAXON_COLUMNS
    tables = (LISTING,)
    always_timber: ClassVar[bool] = False  # then a listing that cannot be checked is said to be so

    def members(self, claim: str, sources: Mapping[str, Source]) -> Sequence[str]:
        name = latin_name(claim)
        # A doubtful name such as "Dalbergia cf. nigra" claims more than its genus.
        if len(claim.split()) > 1 and not claim.casefold().rstrip(". ").endswith((" sp", " spp", " species")):
            return ()
        return [label for named in ranks(sources).values() for label, own in named.items() if own == name]

    def interpret(self, answers: Sequence[Answer], references: References, settings: Settings) -> Sequence[Finding]:
        from exemplar.kinds.timber.protection import with_protection

        sources = references.sources
        by_rank = ranks(sources)
        findings = [_with_taxon(each, by_rank, len(sources)) for each in answers]
        if self.always_timber or any(by_rank.values()):
            return with_protection(findings, sources, settings)
        return findings

    def figures(self, trials: Sequence[Trial], references: References, settings: Settings) -> list[Figure]:
        from exemplar.kinds.timber.figures import genus_figures, listing_figures
        from exemplar.kinds.timber.protection import protection_of

        sources = references.sources
        protection = protection_of(sources, settings) if any(ranks(sources).values()) else None
        return genus_figures(trials, sources) + (listing_figures(trials, protection) if protection else [])


def _with_taxon(answer: Answer, by_rank: Mapping[str, Mapping[str, str]], count: int) -> Finding:
    """Where the species is uncertain and the whole shortlist lies in one genus or family, a finding says so."""
    finding, weighing = answer.finding, answer.weighing
    # A name that every source shares was never at stake.
    if weighing is None or not 1 < len(finding.shortlist) < count:
        return finding
    for rank, named in by_rank.items():
        name = named.get(finding.shortlist[0])
        kin = [place for place, label in enumerate(weighing.sources.labels) if named.get(label) == name]
        if not name or len(kin) == count or any(named.get(label) != name for label in finding.shortlist):
            continue
        chances, close = weighing.probabilities, weighing.is_near
        probability = None if chances is None else float(chances[kin].sum())
        details = {**finding.details, "taxon": {"rank": rank, "name": name, "probability": probability, "close": close}}
        doubt = "" if close else f" A similar timber of a {rank} that the collection lacks is not ruled out."
        statement = f"The species is uncertain, but the whole shortlist lies in the {rank} {name}.{doubt}"
        headline = f"It is of the {rank} {name}" if close else f"Of these sources, it fits only the {rank} {name}"
        # A claim's headline answers the claim.
        headline = finding.headline if "claimed_sources" in details else f"{headline}; the species is uncertain"
        return replace(finding, details=details, statements=(statement, *finding.statements), headline=headline)
    return finding
