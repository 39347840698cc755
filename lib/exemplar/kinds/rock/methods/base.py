"""What every rock method shares: references in order of depth, and scores turned into a depth with its intervals."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.base import Method
from exemplar.kinds.rock.surface import Surface, load_surface
from exemplar.kinds.rock.well import WHOLE_HOLE, Hole, Well, credible, name_interval, open_hole
from exemplar.learning.calibration import Calibration, Scores
from exemplar.learning.discriminant import Floats, Integers
from exemplar.learning.splits import specimen_groups
from exemplar.options import Settings
from exemplar.records import Candidate, Extractor, Features, Finding, Measurement, Model, Progress, References

CANDIDATES = 10
BATCH = 256
Form = tuple[int, int]


class DepthMethod(Method):
    feature: ClassVar[str]  # the name of the array that `measure` gives

    @abstractmethod
    def key(self, settings: Settings) -> str:
        """Names the features, with each setting that changes them."""

    @abstractmethod
    def measure(self, surface: Surface, settings: Settings) -> Floats: ...

    @abstractmethod
    def learn(
        self, x: Sequence[Floats], y: Integers, groups: Integers, well: Well, settings: Settings, progress: Progress
    ) -> Model:
        """From each reference's features, source and specimen. The result includes a stored `Calibration`."""

    @abstractmethod
    def score(self, model: Model, x: Sequence[Floats]) -> Floats:
        """(items, sources): higher is more alike, and comparable between items."""

    def extractor(self, settings: Settings) -> Extractor:
        return Extractor(self.key(settings), partial(self._extract, settings=settings))

    def fit(self, references: References, settings: Settings, progress: Progress) -> Model:
        measurements = references.select()
        well, form, x, y = self.arrange(measurements, settings)
        groups, split = specimen_groups(measurements)
        learned = self.learn(x, y, groups, well, settings, progress)
        return learned | well.stored() | {"form": list(form), "split": split}

    def arrange(
        self, measurements: Sequence[Measurement], settings: Settings
    ) -> tuple[Well, Form, list[Floats], Integers]:
        """The well, the form in which its photographs are compared, their features and their sources' numbers."""
        if not measurements:
            raise InputError("the collection has no references yet")
        well = Well.of(measurements)
        forms = [self._form(each) for each in measurements]
        # One grey photograph among coloured ones would be known by its lack of colour.
        form = Counter(each[0] for each in forms).most_common(1)[0][0], min(each[1] for each in forms)
        x = [self._in_form(each, form, settings) for each in measurements]
        return well, form, x, np.array([well.index[each.label] for each in measurements])

    def features(self, model: Model, measurement: Measurement, settings: Settings) -> Floats:
        reduction, channels = model["form"]
        if self._form(measurement)[1] < channels:
            raise InputError(
                "the photograph is grey and the references are in colour; take it in colour", measurement.item
            )
        return self._in_form(measurement, (reduction, channels), settings)

    def examine(
        self, model: Model, questioned: Sequence[Measurement], references: References, settings: Settings
    ) -> list[Finding | InputError]:
        return [each if isinstance(each, InputError) else each[0] for each in self.answers(model, questioned, settings)]

    def answers(
        self, model: Model, questioned: Sequence[Measurement], settings: Settings
    ) -> Iterator[tuple[Finding, Floats] | InputError]:
        """Each item's finding, with its score for every source."""
        well, hole = Well.restore(model), open_hole(settings)
        if not well.within(hole).any():
            held = name_interval(well.spans.min(), well.spans.max())
            raise InputError(f"no reference lies between the casing shoe and the bit; the references run from {held}")
        for start in range(0, len(questioned), BATCH):
            batch = questioned[start : start + BATCH]
            x: list[Floats | InputError] = []
            for each in batch:
                try:
                    x.append(self.features(model, each, settings))
                except InputError as error:
                    x.append(error)
            usable = [each for each in x if not isinstance(each, InputError)]
            rows = iter(self.score(model, usable) if usable else ())
            for each, features in zip(batch, x, strict=True):
                if isinstance(features, InputError):
                    yield features
                else:
                    scores: Floats = next(rows)
                    yield _finding(each.item, scores, model, well, hole), scores

    def _extract(self, measurement: Measurement, settings: Settings) -> Features:
        return {self.feature: self.measure(load_surface(measurement), settings)}

    def _form(self, measurement: Measurement) -> Form:
        reduction, channels = measurement.features["form"].tolist()
        return reduction, channels

    def _in_form(self, measurement: Measurement, form: Form, settings: Settings) -> Floats:
        if self._form(measurement) == form:
            return measurement.features[self.feature]
        file = measurement.file
        kept = _remeasured(self.key(settings), file.sha256, measurement.part, measurement.columns.get("region"), form)
        if not kept:
            kept.append(self.measure(load_surface(measurement, form), settings))
        return kept[0]


@lru_cache(maxsize=2048)
def _remeasured(*key: object) -> list[Floats]:
    """A place to keep features that were measured again in another form, so that folds do not repeat the work."""
    return []


def depth_probabilities(scores: Floats, model: Model, well: Well, hole: Hole) -> Floats | None:
    """Of each source, given that the piece fell from the open hole. None where they cannot be calibrated."""
    probabilities = Calibration.restore(model).probabilities(np.where(well.within(hole), scores, -np.inf)[None])
    return None if probabilities is None else probabilities[0]


def _finding(item: str, scores: Floats, model: Model, well: Well, hole: Hole) -> Finding:
    calibration, allowed = Calibration.restore(model), well.within(hole)
    limited = Scores(np.where(allowed, scores, -np.inf)[None])
    candidates = calibration.findings([item], well.labels, limited, keep=CANDIDATES)[0].candidates
    named = [replace(each, label=well.name(each.label)) for each in candidates[:2]]
    verdict, reason = calibration.verdict(named, float(limited.fit[0]), word="depth")
    probabilities = depth_probabilities(scores, model, well, hole)
    informed = probabilities is not None and verdict != "no match"
    intervals = well.intervals(credible(probabilities) if probabilities is not None and informed else allowed, hole)
    likeliest = float(np.clip(well.middles[limited.best[0]], *hole))
    statements = [_depth_statement(named[0], intervals, informed=informed)]
    if hole != WHOLE_HOLE:
        statements.append(_hole_statement(hole))
    if not allowed[best := int(scores.argmax())]:
        statements.append(
            f"It is more like {well.name(well.labels[best])}, outside the open hole, than like any depth within it. "
            "Check the casing shoe and the bit, and whether this is an old piece that was circulated again."
        )
        if verdict == "match":
            verdict = "inconclusive"
            reason = f"{named[0].label} leads within the open hole, but a depth outside it fits better."
    if informed and model["split"] == "measurement":
        statements.append(
            "The probabilities were checked on single photographs, not on separate specimens of each depth. "
            "Where photographs show the same piece, they are too sure."
        )
    details = {"depth_m": likeliest, "intervals_m": intervals}
    return Finding(item, verdict, reason, candidates, details, tuple(statements))


def _depth_statement(first: Candidate, intervals: list[list[float]], *, informed: bool) -> str:
    if not informed:
        whole = name_interval(intervals[0][0], intervals[-1][1])
        return f"No stretch of the well can be favoured, so the intervals cover all that was compared, {whole}."
    listed = "; ".join(name_interval(*each) for each in intervals[:8])
    more = f"; and {len(intervals) - 8} more" if len(intervals) > 8 else ""
    length = sum(base - top for top, base in intervals)
    return (
        f"The likeliest depth is {first.label}. At least 90% of the probability lies in {listed}{more} "
        f"({length:.1f} m in all). This assumes that the piece fell from a stretch that has references, "
        "and that each reference depth was as likely as any other beforehand."
    )


def _hole_statement(hole: Hole) -> str:
    ends = (
        f"below the casing shoe at {name_interval(hole[0], hole[0])}",
        f"above the bit at {name_interval(hole[1], hole[1])}",
    )
    stated = [text for text, end, free in zip(ends, hole, WHOLE_HOLE, strict=True) if end != free]
    return f"Only the open hole was considered: {' and '.join(stated)}."
