"""The default method: the directions and the pressure of the strokes, matched patch by patch."""

from dataclasses import dataclass
from functools import lru_cache

from exemplar.evidence.checks import Check
from exemplar.evidence.ratios.calibration import Calibration
from exemplar.evidence.ratios.claims import Enrolment, Verifier
from exemplar.evidence.training import Floats
from exemplar.kinds.signature.methods.matching import Match, Variation
from exemplar.kinds.signature.methods.patches import is_simple
from exemplar.kinds.signature.methods.shipped import shipped
from exemplar.kinds.signature.reading.writing import Writing
from exemplar.kinds.signature.writers import writings
from exemplar.options import Settings
from exemplar.records import Measurement

WRITERS_SHAPE = 0.33  # the score by shape alone that is as usual for genuine signatures as for imitations
STATED_TURN = 30  # degrees; less is only the slope of the writing

variation = lru_cache(maxsize=64)(Variation)


@lru_cache(maxsize=64)
def matched(references: tuple[Writing, ...], questioned: Writing) -> Match:
    return variation(references).match(questioned)


@dataclass(frozen=True)
class StrokeProfile:
    references: tuple[Writing, ...]
    uncalibrated = False

    @property
    def own(self) -> Floats:
        return variation(self.references).own

    def score(self, item: Measurement) -> float:
        return matched(self.references, Writing.of(item)).score

    def checks(self, item: Measurement, *, leans_true: bool) -> list[Check]:
        writing, found = Writing.of(item), []
        turn = matched(self.references, writing).turn
        if abs(turn) > STATED_TURN:
            way = "anticlockwise" if turn > 0 else "clockwise"
            found.append(
                Check("turned", f"It was turned by {abs(turn):.0f} degrees {way}, to lie as the references do.")
            )
        if leans_true and is_simple(writing):
            reason = (
                "The signature is like the references, but it has so few strokes that another person could have made "
                "it as well. The calibration does not cover signatures so simple."
            )
            found.append(Check("too simple", reason, bars_match=True))
        if not leans_true and variation(self.references, shape_only=True).match(writing, turn).score > WRITERS_SHAPE:
            reason = (
                "Its shape is like the references, and only the pattern of light and heavy strokes differs. A careful "
                "imitation does that, but so does another sort of pen, a tablet or a poor copy. Examine the original."
            )
            found.append(Check("only the pressure differs", reason, bars_exclusion=True))
        return found


class Strokes(Verifier):
    summary = (
        "Compares the directions of the strokes and their relative pressure, patch by patch, with the claimed writer's "
        "genuine signatures, and weighs the differences against the writer's own variation. It needs no forgeries "
        "and no training."
    )
    version = 3

    def fit(self, enrolment: Enrolment, settings: Settings) -> StrokeProfile:
        return StrokeProfile(writings(enrolment.known))

    def shipped(self, settings: Settings) -> Calibration:
        return shipped("strokes")
