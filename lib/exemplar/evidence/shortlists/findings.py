"""A weighing in words: which source an item is from."""

from dataclasses import dataclass

import numpy as np

from exemplar.evidence.engine import Subject
from exemplar.evidence.shortlists.judging import SURE, Weighing
from exemplar.evidence.shortlists.limits import FEWEST_SOURCES, FEWEST_SPECIMENS
from exemplar.evidence.wording import counted, joined, listed
from exemplar.records import Candidate, Finding, MeasuredError

CANDIDATES, MOST_CANDIDATES = 5, 10  # more are given only while they are on the shortlist


@dataclass(frozen=True)
class Support:
    """How much independent evidence set the limits."""

    specimens: int  # held out
    sources: int  # left out

    def needs(self, subject: Subject, *, leaves_sources_out: bool = True) -> list[str]:
        """What a `match` still lacks."""
        word, plural, needs = subject.source_word, subject.source_plural, []
        if self.specimens < FEWEST_SPECIMENS:
            needs.append(
                f"Add specimens: {FEWEST_SPECIMENS} whose {word} has another specimen are needed to show how a {word} "
                f"varies, and the references have {self.specimens}."
            )
        if not leaves_sources_out:
            needs.append(f"This method is too slow to be tested on absent {plural}, so it never gives a match.")
        elif self.sources < FEWEST_SOURCES:
            needs.append(
                f"Add {plural}, look-alikes above all: a match needs at least {FEWEST_SOURCES}, to show how near an "
                f"item of an absent {word} can come."
            )
        return needs


def identification(
    item: str, weighing: Weighing, subject: Subject, needs: tuple[str, ...], error: MeasuredError | None
) -> Finding:
    scores, deciding = weighing.scores, weighing.deciding_checks
    headline, reason = _words(weighing, subject, needs)
    return Finding(
        item,
        weighing.verdict,
        reason,
        _candidates(weighing),
        scores.details,
        tuple(check.reason for check in scores.checks if check not in deciding),
        shortlist=tuple(weighing.sources.labels[place] for place in weighing.shortlist),
        headline=headline,
        tone="sound" if weighing.verdict == "match" else "open",
        checks=tuple(check.name for check in scores.checks),
        error=error,
    )


def _candidates(weighing: Weighing) -> tuple[Candidate, ...]:
    ranking, shortlist = weighing.scores.ranking, set(weighing.shortlist)
    order = np.argsort(-ranking, kind="stable")[: np.clip(len(shortlist), CANDIDATES, MOST_CANDIDATES)].tolist()
    chances = weighing.probabilities if weighing.ground in ("match", "rivals", "one family") else None
    if chances is not None and weighing.verdict != "match" and chances.max() > SURE:
        chances = None  # they ignore an absent source, and would contradict the verdict
    return tuple(
        Candidate(weighing.sources.labels[i], None if chances is None else float(chances[i]), float(ranking[i]))
        for i in order
        if ranking[i] > -np.inf
    )


def _words(weighing: Weighing, subject: Subject, needs: tuple[str, ...]) -> tuple[str, str]:
    """The headline and the reason."""
    word, plural, names = subject.source_word, subject.source_plural, weighing.sources.names
    first, shortlist = names[weighing.scores.best], [names[place] for place in weighing.shortlist]
    others = len(names) - len(shortlist)
    excluded = f"The other {word} is excluded." if others == 1 else f"The other {others:,} {plural} are excluded."
    excluded = excluded if others and weighing.spared.sum() == weighing.spared[weighing.shortlist].sum() else ""
    absent = "" if weighing.is_near else f"It may also be from a {word} that the collection lacks."
    undecided = f"No {word} can be named or excluded"
    if others:
        undecided = f"Of these {plural}, only {listed(shortlist)} {'is' if len(shortlist) == 1 else 'are'} possible"
    match weighing.ground:
        case "match":
            fits = f"It fits {first} more closely than items of other {plural} do, sampled or not."
            return f"It matches {first}", joined(fits, excluded)
        case "far":
            return f"It is from none of these {plural}", (
                f"It is unlike every {word} in the collection: even the nearest, {first}, is farther from it than a "
                f"{word} is from its own specimens. Its {word} is probably missing from the references."
            )
        case "far from one specimen":
            return undecided, (
                f"It fits no {word} closely, but the nearest, {first}, has a single specimen, which cannot show how "
                f"much its specimens differ. Add further specimens of each {word}."
            )
        case "uncalibrated":
            said = f"{first} is the nearest, but the references cannot show how often that is right."
            return undecided, joined(said, *needs)
        case "one family":
            return f"It matches {listed(shortlist, 'or')}", joined(
                f"It fits {listed(shortlist)}, whose references cannot be told apart.", excluded
            )
        case "rivals":
            said = f"{first} fits best, but {listed(shortlist[1:])} cannot be excluded."
            return undecided, joined(said, excluded, absent)
        case "not near":
            if weighing.limits.near == np.inf:
                doubt = joined(f"The references are too few to rule out a {word} that the collection lacks.", *needs)
            else:
                doubt = f"The fit is not close enough to rule out a {word} that the collection lacks."
            return undecided, joined(f"It fits {listed(shortlist)} best.", excluded, doubt)
        case "check":
            left = f"{counted(len(shortlist), word, plural).capitalize()} cannot be excluded." if others else ""
            return undecided, joined(*(check.reason for check in weighing.deciding_checks), left)
