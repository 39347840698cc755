"""AppTest runs a script, and app.py only defines main()."""

import runpy

from exemplar.resources import ROOT

runpy.run_path(str(ROOT / "app.py"))["main"]()
