"""The Methods screen: how often each method is wrong on a collection, and which are approved."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

import exemplar
from exemplar.errors import DownloadNeededError, InputError
from exemplar.kinds import load_kind
from exemplar.lab import wording
from exemplar.lab.examine.fitting import Setup, options_of
from exemplar.lab.examine.validating import Validation, validations
from exemplar.lab.exhibits import kept_exhibits
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.jobs import jobs
from exemplar.records import Figure
from exemplar.store.collections import Collection
from exemplar.ui import text
from exemplar.ui.examine.inputs import sides
from exemplar.ui.kinds import working_kinds
from exemplar.ui.library.importing import require_references
from exemplar.ui.navigation import choose_collection, choose_tab
from exemplar.ui.state.address import Address, numbered
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import held, remembered
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.findings import figure_cell
from exemplar.ui.widgets.options import Fields
from exemplar.ui.widgets.tables import Rows, paged, pages_of
from exemplar.ui.widgets.work import offer_download, watch

VALIDATIONS_A_PAGE = 8


@dataclass
class Orders:
    """The methods to validate on one collection, and their settings."""

    chosen: Form = field(default_factory=Form)
    by_method: dict[str, Fields] = field(default_factory=dict)


def validation_chip(lab: Lab, collection: Collection) -> text.Html:
    made = validations(lab, collection.name)
    if (
        made
        and collection.kind in working_kinds()
        and any(each.current for each in exemplar.approvals(lab, collection.name))
    ):
        return text.chip("Approved", "good")
    if any(each.revision == collection.revision for each in made):
        return text.chip("Validated", "good")
    return text.chip("Changed since", "doubt") if made else text.chip("Not validated", "plain")


def show(lab: Lab) -> None:
    inputs, output = sides()
    with inputs:
        collection, address = choose_collection(lab)
    with output:
        require_references(lab, collection)
    topic = f"validate {collection.id}"
    with inputs, text.guarded():
        _order(lab, collection, topic)
    with output:
        with st.container():
            for job in watch(lab, topic):
                if job.state == "done":
                    jobs.dismiss(job)
        made = {each.number: each for each in reversed(validations(lab, collection.name))}
        if address.validation:
            if (number := numbered(address.validation, "validation")) not in made:
                raise InputError(f"{collection.name} has no validation {number}")
            _detail(lab, collection, made[number], address)
        elif made:
            _overview(lab, collection, list(made.values()), address)
        else:
            about = (
                "Each is hidden from it in turn, and examined as if questioned. No method has been validated here yet."
            )
            text.blank("How often is a method wrong on your references?", about)


def _order(lab: Lab, collection: Collection, topic: str) -> None:
    kind, orders = load_kind(collection.kind), held(Orders, collection.id)
    chosen = orders.chosen.several("methods", "Methods to validate", list(kind.methods), [kind.default_method])
    starting, options = st.container(), {}
    for method in chosen:
        own, fitted = options_of(collection, method)
        options[method] = [*(each for each in own if each.validated), *fitted]
        with st.expander(f"About {method}, and its settings"):
            text.small(kind.method(method).summary)
            text.small(kind.method(method).citation)
            orders.by_method.setdefault(method, Fields()).draw(lab, kind, options[method])
    with starting, text.guarded():
        settings = {method: orders.by_method[method].values(options[method]) for method in chosen}
        try:
            for method in chosen:
                Setup(lab, collection, method, settings[method], download=False)
        except DownloadNeededError as need:
            offer_download(lab, need)
            return
        if st.button("Validate", key=topic, type="primary", disabled=not chosen, width="stretch"):
            running = [job.arguments for job in jobs.jobs(lab, topic) if job.state == "running"]
            for method in chosen:
                order = {
                    "collection": collection.name,
                    "method": method,
                    "settings": settings[method],
                    "study": True,
                    "download": False,
                }
                if order not in running:
                    jobs.start(lab, f"Validating {method}", topic, "validate", order)


def _name(validation: Validation) -> str:
    return f"{validation.method} (no. {validation.number})"


def _overview(lab: Lab, collection: Collection, made: Sequence[Validation], address: Address) -> None:
    current = [*{(e.method, str(e.settings)): e for e in made[::-1] if e.revision == collection.revision}.values()]
    if current:
        text.title("On today's references")
        _compare(current)
    else:
        text.notice("The collection has changed since it was last validated.", "doubt")
    approved = {each.validation for each in exemplar.approvals(lab, collection.name)}
    text.title("Every validation")
    with paged(f"validations {collection.id}", pages_of(made), VALIDATIONS_A_PAGE) as page:
        rows = Rows("validation", {"Method": 1.2, "Settings": 2, "Revision": 0.6, "Run": 1.6, "": 0.9})
        for each in page.rows:
            run, mark = f"{wording.day(each.time)}, {each.actor}", text.chip("Approved", "good")
            cells = _name(each), wording.settings_text(each.settings), each.revision, run
            opened = address.but(validation=each.number, tab="")
            rows.link("methods", opened, f"Open {_name(each)}", (*cells, mark if each.number in approved else ""))


def _compare(made: Sequence[Validation]) -> None:
    """A row for each figure and a column for each method, so that every kind's own figures have room."""
    figures: dict[str, Figure] = {figure.name: figure for each in made for figure in each.figures}
    rows = []
    for name, figure in figures.items():
        row: dict[str, object] = {"Figure": text.prose(figure.label), "Better if": figure.better}
        for each in made:
            own = next((other for other in each.figures if other.name == name), None)
            row[_name(each)] = figure_cell(own) if own else ""
        rows.append(row)
    text.table(rows)
    text.small(
        "Each figure has its 95% interval beside it. Where two overlap widely, neither method is shown to be better."
    )


def _detail(lab: Lab, collection: Collection, validation: Validation, address: Address) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(_name(validation))
        st.button("All validations", on_click=address.but(validation="", tab="").open, icon=":material/arrow_back:")
    text.small(
        f"Revision {validation.revision}, run by {validation.actor} on {wording.moment(validation.time)}. "
        f"Settings: {wording.settings_text(validation.settings)}."
    )
    if choose_tab(address, {"figures": "Figures", "charts": "Charts"}) == "charts":
        show_exhibits(remembered("validation", validation.exhibits, lambda: kept_exhibits(lab, validation.exhibits)))
        return
    figures, actions = st.columns([2, 1], gap="medium")
    with figures:
        text.say(wording.split_statement(validation))
        _compare([validation])
        text.small(wording.figure_notes(validation))
    with actions, text.guarded():
        if st.button("Make a PDF", key=f"pdf {validation.number}"):
            scratch = Scratch(lab)
            with st.spinner("Typesetting"):
                path = exemplar.validation_report(lab, collection.name, validation.number, scratch.path / "made.pdf")
            download("Download the PDF", path.read_bytes(), f"validation {validation.method}.pdf", primary=True)
        _approval(lab, collection, validation)


def _approval(lab: Lab, collection: Collection, validation: Validation) -> None:
    number = validation.number
    if approval := next((each for each in exemplar.approvals(lab, collection.name) if each.validation == number), None):
        since = "" if approval.current else " The collection or the method has changed since."
        said = f"By {approval.actor} on {wording.day(approval.time)}.{since} {approval.comment}"
        text.notice(said.strip(), "good" if approval.current else "doubt", "Approved")
        if lab.may("curator") and st.button("Withdraw the approval", key=f"withdraw {number}"):
            exemplar.withdraw_approval(lab, collection.name, number)
            text.done("The approval was withdrawn.")
    elif lab.may("curator"):
        text.title("Approve it for casework")
        text.small("A finding made with another method or other settings then says so.")
        comment = held(Form, "approval", number).paragraph("comment", "Comment", height=68)
        if st.button("Approve", key=f"approve {number}", type="primary"):
            exemplar.approve_method(lab, collection.name, number, comment=comment)
            text.done("Approved.")
