"""Measured errors at the level of the genus, and of listed against unlisted."""

from collections.abc import Callable, Mapping, Sequence

from exemplar.evidence.figures import rate
from exemplar.kinds.timber.protection import Protection, Share
from exemplar.kinds.timber.taxa import ranks
from exemplar.records import Figure, Source, Trial


def genus_figures(trials: Sequence[Trial], sources: Mapping[str, Source]) -> list[Figure]:
    genera = ranks(sources)["genus"]
    if len(set(genera.values())) < 2:
        return []
    known = [each for each in trials if each.measurement.label in genera and each.finding.candidates]
    present, absent = ([each for each in known if (each.truth is None) == out] for out in (False, True))

    def first(trial: Trial) -> bool:
        return genera.get(trial.finding.candidates[0].label) == genera[trial.measurement.label]

    def named(trial: Trial) -> str | None:
        """The one genus of its shortlist."""
        found = {genera.get(label) for label in trial.finding.shortlist}
        return found.pop() if len(found) == 1 else None

    def right(trial: Trial) -> bool:
        return named(trial) == genera[trial.measurement.label]

    def wrong(trial: Trial) -> bool:
        return named(trial) not in (None, genera[trial.measurement.label])

    return [
        rate("genus_accuracy", "Right genus named first", present, first, better="higher"),
        rate("right_genus", "Shortlist wholly in the right genus", present, right, better="higher"),
        rate("wrong_genus", "Shortlist wholly in a wrong genus", present, wrong),
        rate("unknown_wrong_genus", "Shortlist wholly in a wrong genus when the species was left out", absent, wrong),
    ]


def listing_figures(trials: Sequence[Trial], protection: Protection) -> list[Figure]:
    def having(status: str, *, absent: bool) -> list[Trial]:
        own = (each for each in trials if protection.statuses[each.measurement.label][0] == status)
        return [each for each in own if (each.truth is None) == absent]

    def said(share: Share) -> Callable[[Trial], bool]:
        return lambda trial: protection.share(trial.finding.shortlist) == share

    listed, absent = having("listed", absent=False), having("listed", absent=True)
    unlisted = having("not listed", absent=False)
    return [
        rate("listed_found", "Listed timber with all of its shortlist listed", listed, said("all"), better="higher"),
        rate("listed_missed", "Listed timber with none of its shortlist listed", listed, said("none")),
        rate(
            "unknown_listed_missed", "Listed timber, left out, with none of its shortlist listed", absent, said("none")
        ),
        rate("unlisted_accused", "Unlisted timber with all of its shortlist listed", unlisted, said("all")),
    ]
