"""A source's place among the taxa: from the curator's columns, or else from a label that is a Latin name."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from exemplar.records import Source

# Ranks above the genus, by the endings that the botanical code gives them.
ENDINGS = {"aceae": "family", "oideae": "subfamily", "ales": "order", "eae": "tribe", "inae": "subtribe"}
# The code allows two names for each of these families.
OLD_FAMILIES = {
    "Compositae": "Asteraceae",
    "Cruciferae": "Brassicaceae",
    "Gramineae": "Poaceae",
    "Guttiferae": "Clusiaceae",
    "Labiatae": "Lamiaceae",
    "Leguminosae": "Fabaceae",
    "Palmae": "Arecaceae",
    "Umbelliferae": "Apiaceae",
}
NO_GENUS = ("unknown", "none", "no", "?")
_NAME = re.compile(
    r"(?P<genus>[a-z]{3,})(?:[ ._]+(?P<doubt>(?:cf|aff)[ ._]+)?(?:[x\u00d7][ _]|\u00d7)?(?P<epithet>[a-z][a-z-]+))?",
    re.IGNORECASE,
)
_LATIN_ENDING = re.compile(r"(?:[aeiosx]|um|on|[aeu]r)$")
# "White oak" and "Seal ink" have the form of a binomial. No genus or epithet of a timber is one of these words.
_ENGLISH = re.compile(
    r"white|blue|purple|orange|silver|copper|amber|true|false|sugar|river|water|winter|summer|common|\w+ese|"
    r"india|china|burma|ceylon|oregon|congo|rio|honduras|douglas|scots|sitka|source|sample|type|class|grade|office|"
    r"\w*wood|timber|lumber|veneer|oak|ash|elm|fir|yew|pine|maple|birch|beech|cedar|alder|cherry|spruce|larch|lime|"
    r"poplar|willow|walnut|chestnut|teak|ebony|mahogany|padauk|meranti|paper|ink|pen|toner|seal|red|black|yellow",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Taxon:
    """Each name is empty where it is not known."""

    species: str = ""  # the binomial
    genus: str = ""
    higher: tuple[str, ...] = ()  # family, order and the like

    @property
    def family(self) -> str:
        return next((name for name in self.higher if rank_of(name) == "family"), "")


def rank_of(name: str) -> str:
    """Of a tidy Latin name."""
    if " " in name:
        return "species"
    return next((rank for ending, rank in ENDINGS.items() if name.endswith(ending)), "genus")


def latin_name(text: str) -> str:
    """The binomial or the one name that a text starts with, without author or notes; empty where there is none."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    if not (found := _NAME.match(plain.strip().lstrip("\u00d7"))):
        return ""
    genus, epithet = found["genus"].capitalize(), found["epithet"] or ""
    if not epithet or found["doubt"] or epithet.lower() in ("sp", "spp", "species"):
        return OLD_FAMILIES.get(genus, genus)
    return f"{genus} {epithet.lower()}"


@lru_cache(maxsize=4096)
def _taxon(label: str, genus: str, family: str) -> Taxon:
    higher = tuple(filter(None, map(latin_name, re.split(r"[,;/]", family))))
    stated, name = latin_name(genus), latin_name(label)
    if genus.casefold() in NO_GENUS:
        return Taxon(higher=higher)
    first, _, epithet = name.partition(" ")
    if short := re.match(rf"{stated[:1]}\. ?([a-z-]{{3,}})\b", label) if stated else None:
        return Taxon(f"{stated} {short[1]}", stated, higher)
    if rank_of(first) != "genus":
        return Taxon("", stated, (*higher, first))
    named = bool(epithet) or bool(re.match(r"\w+[ ._]+(spp?|cf|aff)(?![a-z])", label, re.IGNORECASE))
    if first == stated or (named and _LATIN_ENDING.search(first) and not any(map(_ENGLISH.fullmatch, name.split()))):
        return Taxon(name if epithet else "", stated or first, higher)
    return Taxon("", stated, higher)


def taxon_of(source: Source) -> Taxon:
    return _taxon(source.label, source.columns.get("genus", ""), source.columns.get("family", ""))


def taxa_of(sources: Mapping[str, Source]) -> dict[str, Taxon]:
    """By label. A family that the curator gave for one species of a genus holds for the others."""
    taxa = {label: taxon_of(sources[label]) for label in sorted(sources)}
    higher = {each.genus: each.higher for each in taxa.values() if each.genus and each.higher}
    return {
        label: Taxon(each.species, each.genus, each.higher or higher.get(each.genus, ()))
        for label, each in taxa.items()
    }


def ranks(sources: Mapping[str, Source]) -> dict[str, dict[str, str]]:
    """Each source's genus and family, by rank and label, for those that have one."""
    taxa = taxa_of(sources)
    return {
        rank: {label: name for label, taxon in taxa.items() if (name := getattr(taxon, rank))}
        for rank in ("genus", "family")
    }
