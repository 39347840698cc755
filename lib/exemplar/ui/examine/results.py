"""A result beside its inputs: the objects, the open one's answer, and its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from exemplar.errors import InputError, UnstatedError
from exemplar.evidence.wording import counted
from exemplar.kinds.base import Kind
from exemplar.lab.cases.sheets import finding_rows
from exemplar.lab.examine.results import Examined, Result
from exemplar.lab.exhibits import freeze
from exemplar.lab.home import Lab
from exemplar.options import Option, Settings
from exemplar.ui import text
from exemplar.ui.examine.bench import Bench
from exemplar.ui.examine.inputs import reading_options
from exemplar.ui.examine.pictures import likeliest_page, pictures_in, show_item
from exemplar.ui.examine.saving import offer_saving
from exemplar.ui.navigation import choose_tab, text_link
from exemplar.ui.state.address import Address
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import fingerprint, held, remembered
from exemplar.ui.state.trays import Tray
from exemplar.ui.widgets import findings
from exemplar.ui.widgets.downloads import download
from exemplar.ui.widgets.exhibits import show_exhibits
from exemplar.ui.widgets.measured import show_measured
from exemplar.ui.widgets.options import ask, ask_about_files
from exemplar.ui.widgets.tables import Rows, paged, pages_of

ERRORS_SHOWN = 5
OBJECTS_A_PAGE, OBJECTS_IN_SIGHT, ROW_PIXELS = 40, 4, 32


@dataclass(frozen=True)
class Shown:
    """One result, with all that its panel acts on. `key` differs for any other result."""

    lab: Lab
    bench: Bench
    tray: Tray
    address: Address
    result: Result
    key: str


def show_failure(lab: Lab, kind: Kind, bench: Bench, tray: Tray, errors: Sequence[InputError]) -> None:
    """Nothing was examined. A picture is still shown, since another page or region may mend that."""
    _show_errors(kind, bench, tray, errors)
    if pictures := pictures_in(lab, kind, tray):
        show_item(kind, tray, pictures, likeliest_page(kind, tray, pictures))


def show_result(shown: Shown) -> None:
    result = shown.result
    if not result.findings:
        show_failure(shown.lab, result.kind, shown.bench, shown.tray, result.errors)
        return
    with st.container():  # one element whatever it holds, so that what is below it is not drawn afresh
        _show_errors(result.kind, shown.bench, shown.tray, result.errors)
        opened = _choose_object(shown)
    readings = counted(len(opened.readings), "reading")
    findings.show_answer(opened.finding, f"{opened.finding.item}, {readings}" if len(opened.readings) > 1 else "")
    titles = {"evidence": "Evidence", "item": "The item", "reasoning": "Reasoning", "method": "Method and record"}
    tabs, actions = st.columns([1.15, 1], vertical_alignment="top", gap=None)
    with tabs:
        tab = choose_tab(shown.address, titles)
    with actions.container(horizontal=True, horizontal_alignment="right"):
        offer_saving(shown.lab, shown.bench, result, shown.key, opened, partial(_view, shown, opened.readings[0]))
        findings.offer_sheets(lambda: finding_rows(result.answers), "findings", shown.key)
    with st.container(key=f"tab-{tab}"):
        if tab == "evidence":
            _evidence(shown, opened)
        elif tab == "item" and (pictures := pictures_in(shown.lab, result.kind, shown.tray)):
            show_item(result.kind, shown.tray, pictures, result.questioned[opened.readings[0]].item)
        elif tab == "item":
            _values(result, opened)
        elif tab == "reasoning":
            findings.show_reasoning(opened.finding)
        else:
            _method(shown, opened)


def _show_errors(kind: Kind, bench: Bench, tray: Tray, errors: Sequence[InputError]) -> None:
    settings = {each.name for each in kind.options if each.type != "date"}
    if asked := next((each for each in errors if isinstance(each, UnstatedError) and each.column in settings), None):
        ask(asked, tray.version, kind.options, bench.settings.form.fill)
    elif errors := ask_about_files(errors, tray, reading_options(kind)):
        lines = [text.sentence(str(error)) for error in errors[:ERRORS_SHOWN]]
        if len(errors) > ERRORS_SHOWN:
            lines.append(f"And {len(errors) - ERRORS_SHOWN:,} more, which the spreadsheet lists.")
        text.notice("\n".join(lines), "plain", "Could not be examined")


def _choose_object(shown: Shown) -> Examined:
    bench, objects = shown.bench, {f"{each.readings[0]} {each.finding.item}": each for each in shown.result.objects}
    # Until one is clicked, the first that is alarming is open.
    alarms = [name for name, each in objects.items() if each.finding.tone == "alarm"]
    chosen = bench.chosen if bench.chosen in objects else next(iter(alarms or objects))
    if len(objects) > 1:
        with paged("objects", pages_of(list(objects.items())), OBJECTS_A_PAGE) as page:
            height = int((OBJECTS_IN_SIGHT - 0.4) * ROW_PIXELS) if len(page.rows) > OBJECTS_IN_SIGHT else 0
            answer = f"Answer: {len(alarms):,} to look at" if alarms else "Answer"
            columns = {counted(len(objects), "object"): 1.5, answer: 4, "Verdict": 0.8}
            rows = Rows("object", columns, height=height)
            for name, each in page.rows:
                cells = each.finding.item, findings.answer_chip(each.finding), each.finding.verdict
                choose = partial(setattr, bench, "chosen", name)
                rows.button(name, f"Open {each.finding.item}", cells, choose, chosen=name == chosen)
    return objects[chosen]


def _view_options(result: Result, index: int) -> list[Option]:
    offered = result.kind.view_options if result.examination else ()
    return [each for each in offered if result.kind.offers(each, result.questioned[index])]


def _view(shown: Shown, index: int) -> Settings:
    return shown.bench.view.values(_view_options(shown.result, index))


def _evidence(shown: Shown, opened: Examined) -> None:
    result, bench, index = shown.result, shown.bench, opened.readings[0]
    main, side = st.columns(findings.EVIDENCE_AND_SIDE, gap="medium")
    with side:
        findings.show_shortlist(opened.finding)
        findings.show_error(opened.finding)
        if len(opened.readings) > 1:
            index = _choose_reading(shown, opened)
        for ending, label in result.kind.exports.items() if result.examination else ():
            download(
                label, remembered(f"export {ending}", shown.key, partial(result.export, ending)), f"findings{ending}"
            )
        if options := _view_options(result, index):
            with st.expander("Add to the charts", key="view options"):
                bench.view.draw(shown.lab, result.kind, options)
    with main, text.guarded():
        view = _view(shown, index)
        key = shown.key, view, bench.view.version
        try:
            with st.spinner("Drawing"):
                own = remembered("exhibits", (key, index), lambda: [*map(freeze, result.exhibits(index, view))])
                together = remembered("overview", key, lambda: [*map(freeze, result.overview(view))])
        except UnstatedError as question:
            ask(question, fingerprint(key), options, bench.view.form.fill)
        else:
            show_exhibits([*own, *together], findings.ROOM_IN_A_BATCH if len(result.objects) > 1 else findings.ROOM)


def _choose_reading(shown: Shown, opened: Examined) -> int:
    all_findings, first = shown.result.findings, opened.readings[0]

    def name(index: int) -> str:
        return f"{all_findings[index].item}: {all_findings[index].verdict}"

    chosen = held(Form, "reading", shown.key, first).choice("reading", "Evidence from", opened.readings, first, name)
    return first if chosen is None else chosen


def _values(result: Result, opened: Examined) -> None:
    readings = [result.questioned[n] for n in opened.readings] if result.examination else result.questioned
    for each in [each for each in readings if each.features][:OBJECTS_A_PAGE]:
        text.title(each.item)
        show_measured(result.kind.inspect(each))


def _method(shown: Shown, opened: Examined) -> None:
    kind, examination = shown.result.kind, shown.result.examination
    if examination:
        text.title(f"The method {examination.method}")
        text.say(kind.method(examination.method).summary)
        text.small(kind.method(examination.method).citation)
        text_link("methods", "Validate it, or compare it with others", Address(collection=shown.address.collection))
    else:
        text.title("The method")
        text.say(kind.comparisons.comparison)
    text.title("What it cannot say")
    text.say(*(kind.limits if examination else kind.comparisons.comparison_limits))
    findings.show_record(shown.result.findings[opened.readings[0]])
