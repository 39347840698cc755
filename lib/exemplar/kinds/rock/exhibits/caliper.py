"""What the caliper log shows along a stretch. A hole can be wide for many reasons, so nothing is concluded from it."""

import numpy as np

from exemplar.evidence.training import Floats
from exemplar.kinds.rock.well import name_interval
from exemplar.readers.logs import Log

ENLARGED = 1.1  # times the hole's own size
NEARBY_M = 100


def caliper_statement(log: Log, top: float, base: float, depth_unit: str) -> str:
    def readings(role: str, shallow: float, deep: float) -> Floats:
        if role not in log.curves:
            return np.empty(0)
        values = log.curves[role].values[(log.depths_m >= shallow) & (log.depths_m <= deep)]
        return values[np.isfinite(values)]

    here, where = readings("caliper", top, base), name_interval(top, base, depth_unit)
    if not here.size:
        return f"The log has no caliper reading from {where}."
    unit, bits = log.curves["caliper"].unit, readings("bit_size", top, base)
    if bits.size and log.curves["bit_size"].unit.casefold() == unit.casefold():
        gauge, basis = bits.max(), "the bit's size"
    else:
        # The wider side counts, so that a change of bit size is not taken for a washout.
        sides = readings("caliper", top - NEARBY_M, base), readings("caliper", top, base + NEARBY_M)
        gauge, basis = max(np.quantile(each, 0.25) for each in sides), "the narrow parts nearby"
    widest = f"{here.max():.3g} {unit}".strip()
    return (
        f"From {where} the caliper reaches {widest}, against {gauge:.3g} for {basis}, and is over a "
        f"tenth wider than that along {(here > ENLARGED * gauge).mean():.0%} of the stretch."
    )
