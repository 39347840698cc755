"""What a finding says about time, whichever method made it: the production window, and the claimed date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from exemplar.kinds.base import Examination
from exemplar.kinds.paper.dating.windows import Dating, History, Part, Standing, fitting_parts, judge
from exemplar.kinds.paper.marks.align import Bools, Ints
from exemplar.kinds.paper.marks.catalogue import Catalogue
from exemplar.kinds.paper.marks.differences import could_be_alike, differ
from exemplar.kinds.paper.marks.overlay import Patterns
from exemplar.kinds.paper.marks.sheets import to_sheets
from exemplar.kinds.paper.marks.weighing import Limits, weigh
from exemplar.kinds.paper.wording import MOST_NAMED, listed, spelled
from exemplar.records import Finding, Measurement, Source

STANDINGS = tuple(Standing)
PLAUSIBLE = 0.005  # the least probability of a lot that the window must cover
PLAUSIBLE_BY_RANKS = 0.05  # by a method that reads ranks, whose probabilities are flatter
TWIN_SHARE = 0.25  # of a manufacturer's lots with two patterns, from which its machine is taken for a twin-wire one


class Chronicle:
    """A catalogue with its lots' manufacturers and dates."""

    def __init__(self, catalogue: Catalogue, limits: Limits, sources: Mapping[str, Source]) -> None:
        self.catalogue, self.limits = catalogue, limits
        columns = [sources[label].columns for label in catalogue.labels]
        self.dates = [each.get("date", "") for each in columns]
        self.makers = [each.get("manufacturer", "") for each in columns]
        self._lots: dict[str, list[int]] = defaultdict(list)
        for lot, maker in enumerate(self.makers):
            self._lots[maker.casefold()].append(lot)
        self._patterns: dict[str, Patterns] = {}
        self._compared: dict[tuple[int, str], tuple[Bools, Bools]] = {}

    def histories(self, sheet: Measurement, finding: Finding) -> tuple[list[History], bool]:
        """A history for each plausible manufacturer, the likeliest first, and whether the fabric is surely sampled."""
        weighing = weigh(to_sheets([sheet.features]), self.catalogue)
        if finding.verdict == "no match" or not finding.candidates or not (weighing.telling or weighing.alike > 1):
            return [], False
        shares, unsampled = self.limits.probabilities(weighing)
        plausible = (shares >= PLAUSIBLE * (1 - unsampled)) & (weighing.agreeing > 1)
        plausible[: weighing.alike] = True
        named = [each for each in finding.candidates[1:] if (each.probability or 0) >= PLAUSIBLE_BY_RANKS]
        lots = [self.catalogue.numbers[each.label] for each in (finding.candidates[0], *named)]
        lots = list(dict.fromkeys([*lots, *weighing.lots[plausible].tolist()]))
        # Lots that are alike add nothing to the best one's pattern, and may be too poor to stand for it.
        plausible[1 : weighing.alike] = False
        makers = dict.fromkeys(self.makers[lot].casefold() for lot in lots)
        histories = [self._history(maker, lots, weighing.rows[plausible]) for maker in makers]
        return histories, self.limits.is_sampled(weighing)

    def _history(self, maker: str, fitting: Sequence[int], rows: Ints) -> History:
        lots = np.array(self._lots[maker])
        standings = np.where(np.isin(lots, fitting), Standing.FITS, Standing.DIFFERS)
        for row in rows.tolist() if any(self.dates[lot] for lot in lots) else ():
            same, undecided = self._compare(row, maker)
            standings = np.maximum(standings, np.where(same, Standing.FITS, undecided))
        standings = np.maximum(standings, self._unread_side(lots))
        labels = [self.catalogue.labels[lot] for lot in lots]
        return History(
            self.makers[lots[0]],
            dict(zip(labels, (self.dates[lot] for lot in lots), strict=True)),
            dict(zip(labels, (STANDINGS[each] for each in standings.tolist()), strict=True)),
        )

    def _compare(self, row: int, maker: str) -> tuple[Bools, Bools]:
        """Which of a manufacturer's lots have this pattern, and which are not known to lack it."""
        if (row, maker) not in self._compared:
            patterns, lots = self.catalogue.patterns, self._lots[maker]
            if maker not in self._patterns:
                self._patterns[maker] = patterns[np.isin(patterns.lot, lots)]
            theirs = self._patterns[maker]
            kept = could_be_alike(patterns[[row]], theirs)
            kept[0] = True  # so that there is something to compare
            theirs = theirs[kept]
            differs, shared = differ(patterns[[row]], theirs)
            same, undecided = theirs.lot[~differs & (shared > 1)], theirs.lot[~differs]
            self._compared[row, maker] = np.isin(lots, same), np.isin(lots, undecided)
        return self._compared[row, maker]

    def _unread_side(self, lots: Ints) -> Bools:
        """On a twin-wire machine, a lot that was read on one side may have the sheet's marks on the other."""
        patterns = self.catalogue.patterns
        count = 2 * len(self.dates)
        sides = np.bincount(2 * patterns.lot + patterns.scanned, minlength=count).reshape(-1, 2).max(axis=1)[lots]
        repeated = np.bincount(patterns.lot, patterns.specimens)[lots] > 1
        return self.catalogue.one_sided[lots] & ((sides > 1).sum() >= max(1, TWIN_SHARE * repeated.sum()))


def chronicle_of(examination: Examination) -> Chronicle:
    model = examination.model
    return Chronicle(Catalogue.restore(model), Limits.restore(model), examination.references.sources)


def date_findings(examination: Examination) -> list[Finding]:
    chronicle, claimed = chronicle_of(examination), examination.settings.get("claimed_date")
    dated = []
    for sheet, finding in zip(examination.questioned, examination.findings, strict=True):
        histories, sampled = chronicle.histories(sheet, finding)
        parts = fitting_parts(histories)
        details = {
            **finding.details,
            "window": [
                {"manufacturer": maker or None, "opens": part.opens, "closes": part.closes, "lots": list(part.lots)}
                for maker, part in parts
            ],
        }
        statements = [_window_statement(histories, parts, sampled=sampled)] if histories else []
        if claimed:
            dating = judge(histories, claimed, sampled=sampled)
            details |= {"claimed_date": claimed, "dating": dating}
            statements.insert(0, _dating_statement(dating, claimed, histories, sampled=sampled))
        if parts:
            statements.append(_assumption(histories))
        dated.append(replace(finding, details=details, statements=(*finding.statements, *statements)))
    return dated


def _window_statement(histories: Sequence[History], parts: Sequence[tuple[str, Part]], *, sampled: bool) -> str:
    undated = [label for history in histories for label in history.undated]
    caveat = f" No date is recorded for {listed(undated)}, which may have the same fabric." if undated else ""
    if not parts:
        return f"No production window can be given.{caveat}"
    spans = [
        f"{_span(part)} ({f'{maker}: ' if maker and len(histories) > 1 else ''}{listed(part.lots)})"
        for maker, part in parts[:MOST_NAMED]
    ] + ["in further periods"] * (len(parts) > MOST_NAMED)
    start = "The paper was made" if sampled else "If the paper is from a sampled fabric, it was made"
    return (
        f"Production window. {start} {', or '.join(spans)}. Lots are only sampled, so a window runs from the last "
        f"earlier lot known to differ to the first later one.{caveat}"
    )


def _span(part: Part) -> str:
    if part.opens and part.closes:
        return f"between {spelled(part.opens)} and {spelled(part.closes)}"
    if part.closes:
        return f"before {spelled(part.closes)}, with no earlier lot known to differ"
    if part.opens:
        return f"after {spelled(part.opens)}, with no later lot known to differ"
    return "at a time that no differing lot bounds"


def _dating_statement(dating: Dating, claimed: str, histories: Sequence[History], *, sampled: bool) -> str:
    date, parts = spelled(claimed), [part for _, part in fitting_parts(histories)]
    if dating == "possible":
        return f"The claimed date, {date}, is possible: paper with these marks may have existed by then."
    if dating == "predates":
        opens = min(history.parts[0].opens or "" for history in histories)
        return (
            f"The claimed date, {date}, predates the paper. Every lot sampled up to {spelled(opens)} differs from "
            "this sheet, and its marks first appear after that."
        )
    if not histories:
        why = "the sheet is tied to no lot in the collection"
    elif not parts or any(history.undated for history in histories):
        why = "a lot that may have this fabric has no date"
    elif late := [each.covered_from for each in histories if each.covered_from and claimed < each.covered_from]:
        why = f"the references begin on {spelled(min(late))}, and the fabric may have been used before them as well"
    elif not sampled:
        why = "the sheet may be from a lot that nobody sampled"
    else:
        why = "the references of an earlier lot show too little to rule out this fabric"
    return f"The references cannot tell whether the claimed date, {date}, is possible: {why}."


def _assumption(histories: Sequence[History]) -> str:
    named = [history.manufacturer for history in histories if history.manufacturer]
    unnamed = " Lots with no manufacturer recorded are taken to be of one manufacturer." * (len(named) < len(histories))
    return (
        f"This assumes that the sheet's manufacturer is among the references{f' ({listed(named)})' if named else ''}, "
        f"and that every fabric it used in their period appears in a sampled lot.{unnamed}"
    )
