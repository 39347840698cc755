"""Moved to marks/align.py."""

from exemplar.kinds.paper.marks.align import Bools, Ints, Waves, both_faces, squared_gaps, to_waves

__all__ = ["Bools", "Ints", "Waves", "both_faces", "squared_gaps", "to_waves"]
