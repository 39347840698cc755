"""What a curator says of a timber, and the lab's listing table."""

from exemplar.kinds.tables import LabTable
from exemplar.options import Option

TAXON_COLUMNS = (
    Option("genus", "Genus", help="By default the first word of a binomial. Write 'unknown' if the label is not one."),
    Option("family", "Family", help="Add any other higher taxon that the listing table names, after a comma."),
    Option("trade_name", "Trade name"),
    Option("cites", "CITES note", help="Your own note, shown where this source is on the shortlist."),
)
LISTING = LabTable(
    "listing",
    "Listing table",
    "file",
    help="Protected taxa, such as those in the CITES appendices, with the table's source and date. "
    "Exemplar ships no list: copy the entries from the authority that binds you.",
    validated=True,
    template=(
        "taxon,appendix,annotation,populations,family,synonyms,source,date\n"
        "Fasciata spp.,II,Logs and sawn wood,,Fasciataceae,,Invented example; replace every row,2024-01-31\n"
        "Fasciata prima,I,,,Fasciataceae,Fasciata vetus,Invented example; replace every row,2024-01-31\n"
        "Fasciata secunda,not listed,,,Fasciataceae,,Invented example; replace every row,2024-01-31\n"
        "Annulata rara,III,,Northland,Porosaceae,,Invented example; replace every row,2024-01-31\n"
    ),
    viewer="exemplar.kinds.timber.listing:show_listing",
)
