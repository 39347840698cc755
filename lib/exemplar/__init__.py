"""Exemplar tells an examiner where a questioned object came from.

>>> import exemplar
>>> lab = exemplar.Lab()
>>> exemplar.lookup(lab, "lee2025", step=1.60, angle=132.5).rows[0]["label"]
'H202103'

Each name is imported on first use, so that a command starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
