"""The default method: local stroke directions, matched patch by patch."""

from functools import lru_cache

from exemplar.kinds.signature.matching import StrokeProfile
from exemplar.kinds.signature.verifier import Verifier
from exemplar.kinds.signature.writing import Writing
from exemplar.options import Settings

stroke_profile = lru_cache(maxsize=64)(StrokeProfile)


class StrokeDirections(Verifier):
    summary = (
        "Compares the directions of the strokes, patch by patch, with the claimed writer's genuine signatures, and "
        "weighs the differences against the writer's own variation. It needs no forgeries and no training."
    )

    version = 2

    def profile(self, references: tuple[Writing, ...], settings: Settings) -> StrokeProfile:
        return stroke_profile(references)

    def shipped_name(self, settings: Settings) -> str:
        return "strokes"
