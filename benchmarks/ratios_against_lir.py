"""The likelihood ratios, their bounds and their costs, beside those of lir (Netherlands Forensic Institute).

pip install lir  # in an environment of its own
PYTHONPATH=lib python benchmarks/ratios_against_lir.py
"""

import numpy as np
from lir.algorithms.bayeserror import elub
from lir.algorithms.logistic_regression import LogitCalibrator
from lir.data.models import LLRData
from lir.metrics import cllr as their_cllr
from lir.metrics import cllr_min

from exemplar.evidence.ratios.likelihood import cllr, fit_ratios, least_cllr

for true_count, false_count, apart in ((2000, 1000, 4), (300, 100, 2), (300, 100, 0.5), (24, 21, 3)):
    rng = np.random.default_rng(0)
    true, false = rng.normal(apart / 2, 1, true_count), rng.normal(-apart / 2, 1, false_count)
    scores, labels = np.concatenate([true, false]), np.repeat([1, 0], [true_count, false_count])
    scale = fit_ratios(true, false)
    ours, unbounded = scale.log10_lr(scores), scale.slope * scores + scale.intercept
    theirs = LogitCalibrator(C=1e4).fit(scores[:, None], labels).transform(scores[:, None]).ravel()
    data, sides = LLRData(features=ours[:, None], labels=labels), (ours[:true_count], ours[true_count:])
    lower, upper = elub(unbounded.copy(), labels)
    print(
        f"{true_count} true and {false_count} false, {apart} deviations apart (ours, lir's):",
        f"slope {scale.slope:.3f} {np.polyfit(scores, theirs, 1)[0]:.3f};",
        f"lower {scale.lower:.2f} {lower:.2f}; upper {scale.upper:.2f} {upper:.2f};",
        f"cllr {cllr(*sides):.4f} {their_cllr(data):.4f}; least {least_cllr(*sides):.4f} {cllr_min(data):.4f}",
    )
