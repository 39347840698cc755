"""A finding on a page, fresh or saved: the answer, the evidence for it, and what stands behind it."""

from collections.abc import Callable
from html import escape

import streamlit as st

from exemplar import records
from exemplar.lab import wording
from exemplar.lab.cases.sheets import Rows, to_csv, to_xlsx
from exemplar.records import Finding
from exemplar.ui import text
from exemplar.ui.state.session import remembered
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.tables import show_table

TONES: dict[records.Tone, text.Tone] = {"sound": "good", "alarm": "bad", "open": "doubt"}
CANDIDATES_SHOWN, EXCLUDED_SHOWN = 5, 3
FIGURES_SHOWN = 3
EVIDENCE_AND_SIDE = 2.1, 1
ROOM, ROOM_IN_A_BATCH = 420, 290  # pixels for the first exhibit, in a window 800 high


def _tone(finding: Finding) -> text.Tone:
    """A finding saved before there were headlines does not say what its verdict means."""
    return TONES[finding.tone] if finding.headline else "info"


def answer_chip(finding: Finding) -> text.Html:
    return text.chip(wording.headline(finding), _tone(finding))


def show_answer(finding: Finding, about: str = "") -> None:
    about = f"{about or finding.item} · verdict: {finding.verdict}"
    text.notice(finding.reason, _tone(finding), wording.headline(finding), about=about)


def show_shortlist(finding: Finding) -> None:
    """The shortlist first, and then the nearest of the sources that are excluded."""
    if pages := finding.details.get("pages"):
        show_table([{text.heading_of(name): value for name, value in page.items()} for page in pages])
    listed = set(finding.shortlist)
    shown = sorted(finding.candidates, key=lambda each: each.label not in listed)[
        : min(len(listed) + EXCLUDED_SHOWN, CANDIDATES_SHOWN)
    ]
    if not shown:
        return
    qualities, names, rows = finding.details.get("hit_quality", {}), finding.details.get("candidate_names", {}), []
    for each in shown:
        style = "ex-listed" if each.label in listed else "ex-excluded" if listed else ""
        row: dict[str, object] = {
            "Candidate": text.Html(f'<span class="{style}">{escape(names.get(each.label, each.label))}</span>')
        }
        if each.probability is not None:
            row["Probability"] = wording.chance(each.probability)
        if each.label in qualities:
            row["Hit quality"] = f"{qualities[each.label]:.1f}"
        rows.append(row)
    rest = ", then the nearest others" if len(shown) > len(listed) else ""
    text.title(f"Shortlist of {len(listed):,}{rest}" if listed else "Nearest candidates")
    text.table(rows)
    if len(listed) > len(shown):
        text.small(f"And {len(listed) - len(shown):,} more: see Reasoning.")


def show_error(finding: Finding) -> None:
    if finding.error is None:
        return
    text.title("Measured error")
    figures = [each for each in finding.error.figures if each.value is not None and each.better == "lower"][
        :FIGURES_SHOWN
    ]
    text.facts((each.label, _brief(each)) for each in figures)
    text.small("On held-out references, each with its 95% interval." if figures else finding.error.basis)


def figure_cell(figure: records.Figure) -> text.Html:
    value, interval = wording.figure_text(figure)
    return text.Html(f'{escape(value)} <span class="ex-small">{escape(interval and f"({interval})")}</span>')


def _brief(figure: records.Figure) -> text.Html:
    if figure.name in wording.CHIEF_FIGURES:
        return text.stacked(f"{figure.value:.1%}", " to ".join(f"{end:.1%}" for end in figure.interval or ()))
    return text.stacked(*wording.figure_text(figure))


def show_reasoning(finding: Finding) -> None:
    text.say(*finding.statements)
    if len(finding.shortlist) > CANDIDATES_SHOWN:
        text.title("The whole shortlist")
        text.say(", ".join(finding.shortlist))
    if candidates := wording.candidate_rows(finding):
        text.title("Candidates")
        text.table(candidates)
        text.small(wording.PROBABILITY_NOTE)
    if finding.error:
        text.title("Measured error")
        text.say(finding.error.basis)
        text.facts((each.label, figure_cell(each)) for each in finding.error.figures)


def show_record(finding: Finding) -> None:
    text.title("What produced this finding")
    text.facts(wording.provenance_rows(finding))


def offer_sheets(rows: Callable[[], Rows], name: str, key: object) -> None:
    csv, xlsx = remembered("sheets", key, lambda: [write(rows()) for write in (to_csv, to_xlsx)])
    with st.container(horizontal=True, width="content"):
        download("CSV", csv, f"{name}.csv")
        download("Excel", xlsx, f"{name}.xlsx")
