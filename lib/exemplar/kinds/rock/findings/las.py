"""Findings as a LAS 2.0 log, to lay beside a well's other curves."""

import io
import re
import unicodedata
from collections.abc import Sequence

import lasio
import numpy as np

from exemplar.evidence.training import Floats
from exemplar.kinds.rock.well import Hole, Well
from exemplar.readers.units import METRES
from exemplar.records import Finding

STEPS_A_SPACING, MOST_ROWS = 10, 20_000


def probability_log(findings: Sequence[Finding], well: Well, hole: Hole) -> bytes:
    """For each caving, its probability a unit of depth and whether a depth is in its intervals; and their sum."""
    ends = np.array(well.extent(hole)) / METRES[well.unit]
    step = max(well.spacing / METRES[well.unit] / STEPS_A_SPACING, np.ptp(ends) / MOST_ROWS)
    step = float(10 ** np.floor(np.log10(step)) if np.ptp(ends) / step < MOST_ROWS / 10 else f"{step:.1g}")
    depths = np.arange(np.floor(ends.min() / step), np.ceil(ends.max() / step) + 1) * step
    edges = np.append(depths - step / 2, depths[-1] + step / 2) * METRES[well.unit]

    def spread(rows: Sequence[Sequence[float]]) -> Floats:
        """Each row's amount, shared evenly among the steps from its top to its base."""
        shares = (amount * np.diff(edges.clip(top, base)) / (base - top) for top, base, amount in rows)
        return sum(shares, np.zeros(len(depths)))

    log, unit = lasio.LASFile(), well.unit.upper()
    log.append_curve("DEPT", depths, unit, "Measured depth")
    densities = [spread(each.details["probabilities_m"]) / step for each in findings]
    log.append_curve("CAVINGS", np.sum(densities, axis=0), f"1/{unit}", "Cavings expected, of all that favour a depth")
    for number, (finding, density) in enumerate(zip(findings, densities, strict=True), 1):
        name, informed = _plain(finding.item), bool(finding.details["probabilities_m"])
        inside = spread([(top, base, base - top) for top, base in finding.details["intervals_m"]])
        log.append_curve(f"PROB{number}", density if informed else density * np.nan, f"1/{unit}", name)
        log.append_curve(f"IN90_{number}", 1.0 * (inside > np.diff(edges) / 2), "", f"In the 90% intervals of {name}")
    log.other = "Depth probabilities of cavings, estimated by Exemplar from photographs. They are not measurements."
    log.write(stream := io.StringIO(), version=2.0, fmt="%.6f")
    return stream.getvalue().encode("ascii")


def _plain(text: str) -> str:
    """LAS is ASCII, and a colon or a new line would end the field."""
    return re.sub(
        r"[^ -9;-}]", "_", "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    )
