"""What the grouping of a document's pages means, in the examiner's words."""

from collections.abc import Sequence
from itertools import groupby

from exemplar.kinds.paper.marks import is_scan
from exemplar.kinds.paper.scans.comparing.grouping import Grouping, group_pages
from exemplar.kinds.paper.scans.weave import name_lighting
from exemplar.records import Exhibit, Finding, Measurement, Tone, Verdict

MOST_FILES = 30  # named in a statement; the table of pages names them all
TONES: dict[Verdict, Tone] = {"match": "sound", "no match": "alarm", "inconclusive": "open"}


def compare(pages: Sequence[Measurement]) -> Finding:
    """Pages are numbered in the order given, and group 1 is the paper of most pages."""
    causes = {index: cause for index, page in enumerate(pages) if (cause := _unusable(page))}
    grouping = group_pages(pages, [index for index in range(len(pages)) if index not in causes])
    groups = {index: number for number, paper in enumerate(grouping.papers, 1) for index in paper.pages}
    causes = {
        index: causes.get(index, "it shows too few marks to tell which paper it is")
        for index in range(len(pages))
        if index not in groups
    }
    verdict, headline, reason = _conclude(pages, grouping)
    rows = [
        {"item": page.item, "page": index + 1, "group": groups.get(index)}
        | ({"lighting": name_lighting(page.features)} if is_scan(page.features) else {})
        | ({"cause": causes[index]} if index in causes else {})
        for index, page in enumerate(pages)
    ]
    names = list(dict.fromkeys(map(_file_name, pages)))
    return Finding(
        ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more files",
        verdict,
        reason,
        details={"pages": rows},
        statements=tuple(_statements(pages, grouping, causes, verdict)),
        headline=headline,
        tone=TONES[verdict],
    )


def compare_exhibits(pages: Sequence[Measurement], finding: Finding) -> list[Exhibit]:
    from exemplar.kinds.paper.scans.comparing.exhibits import page_exhibits

    return page_exhibits(pages, [row["group"] for row in finding.details["pages"]])


def name_pages(indices: Sequence[int]) -> str:
    """Such as "pages 1, 2 and 4 to 9", from indices that start at 0."""
    parts: list[str] = []
    for _, pairs in groupby(enumerate(sorted(indices)), lambda pair: pair[1] - pair[0]):
        run = [str(index + 1) for _, index in pairs]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"pages {listed}" if len(indices) > 1 else f"page {listed}"


def _conclude(pages: Sequence[Measurement], grouping: Grouping) -> tuple[Verdict, str, str]:
    """The verdict, the headline and the reason."""
    papers = grouping.papers
    if sum(len(paper.pages) for paper in papers) < 2:
        return (
            "inconclusive",
            "The pages could not be compared.",
            "Fewer than two pages show marks that can be compared.",
        )
    rest = name_pages(papers[0].pages)
    if len(papers) > 2:
        listed = "; ".join(_name_with_files(pages, paper.pages) for paper in papers)
        if sum(not paper.whole for paper in papers) < 2:
            reason = f"The pages are on {len(papers)} different papers: {listed}."
        else:
            reason = f"The pages show {len(papers)} different surfaces, and one paper has at most two: {listed}."
        return "no match", "The pages are not all on one paper.", reason
    if len(papers) == 2:
        odd, several = _capital(_name_with_files(pages, papers[1].pages)), len(papers[1].pages) > 1
        if any(paper.whole for paper in papers):
            said = f"{odd} {'are' if several else 'is'} on different paper from"
            return "no match", f"{said} the rest.", f"{said} {rest}."
        said = f"{odd} {'have' if several else 'has'} a different surface from"
        return (
            "inconclusive",
            f"{said} the rest; scan the backs to tell whether the paper differs.",
            f"{said} {rest}. The surfaces differ, but reflected light shows only one face, and the two faces of one "
            "sheet can carry the marks of different fabrics. So this is either another paper or the same paper "
            "printed on its other face. Scan the backs too, and compare again.",
        )
    if grouping.doubtful:
        return (
            "inconclusive",
            "No page differs, but too few marks agree to say that the paper is the same.",
            f"Nothing sets {rest} apart, but too few marks agree to say that they are one paper.",
        )
    if len(papers[0].pages) < len(pages):
        return (
            "inconclusive",
            "No page differs, but not every page could be compared.",
            f"{_capital(rest)} show the same marks, but not every page could be compared.",
        )
    shown = "the same marks" if papers[0].surfaces == 1 else "the marks of one paper, on one face or the other"
    return "match", "The paper gives no sign of a swapped page.", f"All {len(pages)} pages show {shown}."


def _statements(
    pages: Sequence[Measurement], grouping: Grouping, causes: dict[int, str], verdict: Verdict
) -> list[str]:
    statements = [
        f"{_capital(name_pages([index for index in causes if causes[index] == cause]))}: set apart, which is no "
        f"sign of another paper. Cause: {cause.rstrip('.')}."
        for cause in dict.fromkeys(causes.values())
    ]
    if verdict == "no match":
        statements.append("Different paper does not by itself show that a page was swapped: a tray can hold two reams.")
    elif len(grouping.papers) > 1:
        statements.append(
            "To give both faces, put each back after its front and say that fronts and backs alternate (duplex). Or "
            "list the scans in a table with the columns file, specimen (the sheet) and side (front or back)."
        )
    if grouping.doubtful:
        statements.append(f"Few marks hold {name_pages(grouping.doubtful)} in the same group as other pages.")
    if len({_instrument(page) for index, page in enumerate(pages) if not _unusable(page)}) > 1:
        statements.append(
            "The pages were not all measured alike. Reflected light, transmitted light and a formation sensor each "
            "show marks that the others cannot, so no difference was counted between them. Measure all pages one way."
        )
    if any(len(paper.pages) > 1 for paper in grouping.papers):
        statements.append("Pages of one group show the same forming fabric, which many lots and reams can share.")
    files = [(name, list(run)) for name, run in groupby(range(len(pages)), lambda index: _file_name(pages[index]))]
    if len(files) > 1:
        named = "; ".join(f"{name_pages(run)}: {name}" for name, run in files[:MOST_FILES])
        more = "; and so on" if len(files) > MOST_FILES else ""
        statements.append(f"The pages are numbered in the order given. {_capital(named)}{more}.")
    return statements


def _unusable(page: Measurement) -> str:
    if not page.features:
        return page.columns.get("error", "it could not be read")
    if len(page.features["points"]):
        return ""
    return "it shows no marks; scan it at 600 dpi with black paper behind it, and save it as PNG or TIFF"


def _instrument(page: Measurement) -> str:
    return name_lighting(page.features) if is_scan(page.features) else "sensor"


def _file_name(page: Measurement) -> str:
    return page.files["file"].name if page.files else page.item


def _name_with_files(pages: Sequence[Measurement], indices: Sequence[int]) -> str:
    """Such as "page 3 (annex.png)". One file's pages need no name, and many pages are named in a statement."""
    if len(indices) > 3 or len(set(map(_file_name, pages))) == 1:
        return name_pages(indices)
    return f"{name_pages(indices)} ({'; '.join(pages[index].item for index in indices)})"


def _capital(text: str) -> str:
    """Unlike str.capitalize, it leaves the case of file names alone."""
    return text[0].upper() + text[1:]
