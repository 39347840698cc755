"""Progress of work that goes in stages."""

from collections.abc import Mapping

from exemplar.records import Progress


def stage(progress: Progress, done: int, count: int, heading: str = "") -> Progress:
    """The `Progress` of one of `count` equal stages, after `done` others."""

    def heard(fraction: float, text: str, point: Mapping[str, float] | None = None) -> None:
        progress((done + fraction) / count, heading + text, point)

    return heard
