"""Findings on a page, and the ways to keep them."""

from collections.abc import Sequence

import streamlit as st

from exemplar.errors import InputError, UnstatedError
from exemplar.lab import wording
from exemplar.lab.cases.cases import save_to_case
from exemplar.lab.cases.sheets import finding_rows, to_csv, to_xlsx
from exemplar.lab.examine.examining import Result
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.examine.validating import Validation, stored_validation
from exemplar.lab.exhibits import freeze
from exemplar.lab.home import Lab
from exemplar.options import Settings
from exemplar.records import Finding, Measurement
from exemplar.resources import page_file
from exemplar.ui import text, widgets
from exemplar.ui.exhibits import show_exhibits
from exemplar.ui.state import remembered

TONES: dict[str, text.Tone] = {"match": "good", "inconclusive": "doubt", "no match": "plain"}
ERRORS_SHOWN = 5


def show_conclusion(finding: Finding) -> None:
    text.notice(finding.reason, TONES[finding.verdict], wording.headline(finding))
    text.say(*finding.statements)
    candidates = wording.candidate_rows(finding)
    text.table(candidates)
    if any("Probability" in row for row in candidates):
        text.small(wording.PROBABILITY_NOTE)


def names_no_source(result: Result) -> bool:
    """Nothing was examined, and no item that could be read came with a label."""
    read = [each for each in result.intake.items if isinstance(each, Measurement)] if result.intake else []
    return bool(read) and not result.findings and not any(each.label for each in read)


def show_provenance(finding: Finding) -> None:
    with st.expander("What produced this finding"):
        text.facts(wording.provenance_rows(finding))


def offer_sheets(answers: Sequence[Finding | InputError], name: str, key: object) -> None:
    csv, xlsx = remembered("sheets", key, lambda: [write(finding_rows(answers)) for write in (to_csv, to_xlsx)])
    widgets.download("CSV", csv, f"{name}.csv")
    widgets.download("Excel", xlsx, f"{name}.xlsx")


def show_result(lab: Lab, result: Result, key: str, files_key: str) -> None:
    findings, errors = result.findings, result.errors
    if question := next((error for error in errors if isinstance(error, UnstatedError) and error.column), None):
        widgets.ask(question, files_key, result.kind.columns)
        errors = [error for error in errors if getattr(error, "column", "") != question.column]
    if errors:
        more = [f"And {len(errors) - ERRORS_SHOWN:,} more."] * (len(errors) > ERRORS_SHOWN)
        named = [text.sentence(str(error)) for error in errors[:ERRORS_SHOWN]]
        text.notice("\n".join([*named, *more]), "bad", "Could not be examined")
    if not findings:
        return
    index = 0
    if len(findings) > 1:
        widgets.grid([_summary(finding) for finding in findings])
        index = st.selectbox(
            "Show the finding for", range(len(findings)), format_func=lambda n: f"{n + 1}. {findings[n].item}"
        )
    text.title(findings[index].item)
    show_conclusion(findings[index])
    with st.container():
        _measured_error(lab, result, key)
    keeping = st.container()
    view = _view_options(lab, result)
    with keeping:
        with st.container(horizontal=True):
            saves = st.session_state.setdefault("saves", [])  # a new key closes the form and empties it
            saving = st.popover("Save to a case", icon=":material/folder_open:", key=f"saving {len(saves)}")
            offer_sheets(result.answers, "findings", key)
        with saving:
            if saved := _save_form(lab, result, index, view, f"save to case {len(saves)}"):
                saves.append((key, *saved))
                st.rerun()
        if numbers := [number for of, indices, number in saves if of == key and index in indices]:
            text.notice(f"Saved to case {numbers[-1]}.", "good")
            if st.button("Open the case", help="To have it signed off, and make its report."):
                st.session_state["case"] = numbers[-1]
                st.switch_page(page_file("cases"))
    with text.guarded(), st.spinner("Drawing"):
        show_exhibits(remembered("exhibits", (key, index, view), lambda: [*map(freeze, result.exhibits(index, view))]))
        show_exhibits(remembered("overview", (key, view), lambda: [*map(freeze, result.overview(view))]))
    show_provenance(findings[index])


def _measured_error(lab: Lab, result: Result, key: str) -> None:
    if (examination := result.examination) is None:
        return

    def stored() -> Validation | None:
        made = result.findings[0].provenance
        collection = lab.collection(made["collection"], made["revision"])
        setup = Setup(lab, collection, examination.method, examination.settings, download=False, recorded=True)
        return stored_validation(setup)

    if validation := remembered("validations", key, stored):
        text.small(wording.error_statement(validation))
    else:
        label = "How often this method is wrong on these references has not been measured. Validate it under Methods."
        st.page_link(page_file("methods"), label=label, icon=":material/rule:")


def _summary(finding: Finding) -> dict[str, object]:
    first = wording.candidate_rows(finding)[:1]
    row: dict[str, object] = {"Item": finding.item, "Verdict": finding.verdict}
    row |= {"First candidate": first[0]["Candidate"]} if first else {}
    return row | {"Reason": finding.reason}


def _view_options(lab: Lab, result: Result) -> Settings:
    if not result.kind.view_options or result.examination is None:
        return {}
    with st.expander(f"For the charts: {', '.join(each.label for each in result.kind.view_options)}"), text.guarded():
        return widgets.option_widgets(lab, result.kind.view_options, "view")
    return {}


def _save_form(lab: Lab, result: Result, index: int, view: Settings, key: str) -> tuple[Sequence[int], str] | None:
    """Which findings were saved just now, and to which case."""
    count = len(result.findings)
    with st.form(key, border=False, enter_to_submit=False):
        number = st.text_input("Case number", st.session_state.get("case", ""), help="A new number opens a new case.")
        description = st.text_input("Description of the item")
        notes = st.text_area("Your notes")
        every = count > 1 and st.checkbox(f"Save all {count:,} findings")
        reason = st.text_input("Reason, if the case is already signed off")
        if st.form_submit_button("Save", type="primary"):
            indices = range(count) if every else [index]
            with text.guarded(), st.spinner("Saving"):
                case = save_to_case(
                    lab,
                    number,
                    result,
                    indices=indices,
                    description=description,
                    notes=notes,
                    amendment=reason,
                    view=view,
                )
                st.session_state["case"] = case.number
                return indices, case.number
    return None
