"""The audit trail, or one collection's part of it."""

from exemplar.lab.home import Lab
from exemplar.lab.library.browsing import history
from exemplar.ui import text
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held
from exemplar.ui.widgets.tables import paged

ENTRIES_A_PAGE = 15


def trail_length(lab: Lab) -> int:
    """It grows with every change to the home, so it tells when something remembered is out of date."""
    return history(lab, limit=1).total


def show_trail(lab: Lab, collection: str | None = None) -> None:
    search = held(Form, "trail", collection).search("A person, an action or a date")
    with paged(
        f"trail {collection} {search}",
        lambda offset, limit: history(lab, collection, search=search, offset=offset, limit=limit),
        ENTRIES_A_PAGE,
    ) as page:
        rows = [
            {"Entry": each.number, "Time (UTC)": each.time[:19].replace("T", " "), "By": each.actor}
            | {"Action": text.unbroken(each.action), "Of": each.subject, "What": each.summary}
            for each in page.rows
        ]
        text.table(rows)
        text.small("" if rows else "Nothing was found.")
