"""What a shortlist says about time, whichever method made it: the production window, and the claimed date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from exemplar.evidence.engine import Answer
from exemplar.evidence.shortlists.judging import Weighing
from exemplar.kinds.paper.dating.windows import Chronology, History, Mill
from exemplar.kinds.paper.dating.wording import dated
from exemplar.kinds.paper.marks import is_scan
from exemplar.kinds.paper.methods.scoring import FITS, MarkScores
from exemplar.options import Settings
from exemplar.records import Finding, Measurement, Source

# The least odds of a sampled fabric for `predates`. The more lots a mill has, the likelier an unsampled fabric is to
# pass for one of them. benchmarks/paper_dating.py and paper_robustness.py show how often it is then false.
ODDS_A_LOT, LEAST_ODDS, MOST_ODDS = 1.7, 15.0, 25.0
PLAUSIBLE_ODDS = 100.0  # by which its marks must favour another lot for a lot to drop out of the window


class Chronicle:
    """A collection's lots by manufacturer and date."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        names: dict[str, list[str]] = defaultdict(list)
        dates: dict[str, dict[str, str]] = defaultdict(dict)
        for label, source in sources.items():
            maker = source.columns.get("manufacturer", "")
            names[maker.casefold()].append(maker)
            dates[maker.casefold()][label] = source.columns.get("date", "")
        self.mills = {key: Mill(min(names[key]), dates[key]) for key in names}
        self.keys = {label: key for key in dates for label in dates[key]}

    def chronology(self, weighings: Sequence[Weighing]) -> Chronology:
        """Of one sheet, or of several that are on one paper."""
        fitting = list(dict.fromkeys(label for each in weighings for label in _fitting(each)))
        spared = {
            label
            for each in weighings
            for check in each.scores.checks
            if check.bars_exclusion
            for label in check.sources
        }
        histories = []
        for key in dict.fromkeys(self.keys[label] for label in fitting):
            fits = frozenset(label for label in fitting if self.keys[label] == key)
            histories.append(History(self.mills[key], fits, frozenset(spared & self.mills[key].dates.keys()) - fits))
        lots = max((len(each.mill.dates) for each in histories), default=0)
        return Chronology(
            histories, lots > 0 and _is_sampled(weighings, np.clip(ODDS_A_LOT * lots, LEAST_ODDS, MOST_ODDS))
        )

    def chronologies(
        self, answers: Sequence[Answer], *, only: int | None = None
    ) -> list[tuple[Chronology, list[Measurement]]]:
        """For each answer or `only` one, with the pages of its document that are on the same paper."""
        papers: dict[object, list[int]] = defaultdict(list)
        for row, answer in enumerate(answers):
            papers[_paper(answer) or row].append(row)
        found: dict[int, tuple[Chronology, list[Measurement]]] = {}
        for rows in (rows for rows in papers.values() if only is None or only in rows):
            chronology = self.chronology([each for row in rows if (each := answers[row].weighing)])
            found |= dict.fromkeys(rows, (chronology, [answers[row].readings[0] for row in rows]))
        return [found[row] for row in (range(len(answers)) if only is None else [only])]


def date_findings(answers: Sequence[Answer], sources: Mapping[str, Source], settings: Settings) -> list[Finding]:
    findings = []
    for answer, (chronology, pages) in zip(answers, Chronicle(sources).chronologies(answers), strict=True):
        claimed, early = claimed_date(answer.readings, settings), chronology.too_early
        details = {
            **answer.finding.details,
            "window": [asdict(part) for part in chronology.window],
            "too_early": {"from": early[0], "before": early[1]} if early else None,
            **({"claimed_date": claimed, "dating": chronology.judge(claimed)} if claimed else {}),
        }
        findings.append(dated(replace(answer.finding, details=details), answer, chronology, pages))
    return findings


def claimed_date(readings: Sequence[Measurement], settings: Settings) -> str | None:
    """An item's own wins. Where its readings bear several, the latest accuses least."""
    own = [each.columns["claimed_date"] for each in readings if "claimed_date" in each.columns]
    return max(own, default=settings.get("claimed_date"))


def _fitting(weighing: Weighing) -> list[str]:
    """The lots that the sheet fits, the best first. None if it may well be of a fabric that nobody sampled."""
    scores, sources = weighing.scores, weighing.sources
    if weighing.verdict == "no match" or scores.fits.max() <= FITS:
        return []
    near = scores.fits >= scores.fits.max() - np.log(PLAUSIBLE_ODDS)
    if weighing.limits.lead < np.inf:
        near |= scores.ranking >= scores.ranking.max() - weighing.limits.lead
    lots = np.flatnonzero(np.isin(sources.families, sources.families[near]))
    return [sources.labels[lot] for lot in lots[np.argsort(-scores.fits[lots], kind="stable")]]


def _is_sampled(weighings: Sequence[Weighing], odds: float) -> bool:
    """Sheets of one paper share their errors, so their mean must pass the limit for one."""
    sound = [
        each
        for each in weighings
        if isinstance(each.scores, MarkScores)
        and not each.scores.unexplained
        and not any(check.bars_match for check in each.scores.checks)
    ]
    needed = max(np.log(odds), *(each.limits.near for each in weighings))
    return 2 * len(sound) > len(weighings) and bool(np.mean([each.scores.fits.max() for each in sound]) > needed)


def _paper(answer: Answer) -> object:
    """Equal for the pages of one document that fit one fabric closely."""
    page, weighing = answer.readings[0], answer.weighing
    if len(answer.readings) > 1 or page.part is None or not page.files or not is_scan(page.features):
        return None
    return weighing and weighing.is_near and (page.file, weighing.sources.families[weighing.scores.best])
