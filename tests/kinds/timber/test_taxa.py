import pytest

from exemplar.kinds.timber.taxa import Taxon, ranks, taxon_of
from exemplar.records import Source


@pytest.mark.parametrize(
    ("label", "columns", "species", "genus"),
    [
        ("Dalbergia latifolia", {}, "Dalbergia latifolia", "Dalbergia"),
        ("DALBERGIA LATIFOLIA Roxb.", {}, "Dalbergia latifolia", "Dalbergia"),
        ("dalbergia_latifolia_01", {}, "Dalbergia latifolia", "Dalbergia"),
        ("Populus \u00d7 canadensis", {}, "Populus canadensis", "Populus"),
        ("Quercus robur (sapwood)", {}, "Quercus robur", "Quercus"),
        ("Acer rubrum", {}, "Acer rubrum", "Acer"),
        ("Dalbergia spp.", {}, "", "Dalbergia"),
        ("Dalbergia cf. nigra", {}, "", "Dalbergia"),
        ("D. nigra", {"genus": "dalbergia"}, "Dalbergia nigra", "Dalbergia"),
        ("Indian rosewood", {"genus": "Dalbergia"}, "", "Dalbergia"),
        ("Tabebuia serratifolia", {"genus": "Handroanthus"}, "Tabebuia serratifolia", "Handroanthus"),
        ("Gonçalo alves", {"genus": "unknown"}, "", ""),
        *((name, {}, "", "") for name in ("White oak", "Seal ink", "Teak", "African blackwood", "L01", "紫檀", "")),
    ],
)
def test_the_genus_comes_from_a_binomial_unless_the_curator_says_otherwise(label, columns, species, genus):
    assert taxon_of(Source(label, columns)) == Taxon(species, genus)


def test_one_species_gives_its_genus_a_family_under_either_name():
    sources = [Source("Dalbergia nigra", {"family": "LEGUMINOSAE"}), Source("Dalbergia sissoo"), Source("Teak")]
    assert ranks({each.label: each for each in sources}) == {
        "genus": {"Dalbergia nigra": "Dalbergia", "Dalbergia sissoo": "Dalbergia"},
        "family": {"Dalbergia nigra": "Fabaceae", "Dalbergia sissoo": "Fabaceae"},
    }
