"""Commands on the home as a whole."""

from argparse import Namespace

import exemplar
from exemplar.cli.output import json_lines, progress, progress_done, say, show


def serve(given: Namespace) -> None:
    from exemplar.ui.server import serve

    serve(given.port, given.address, not given.no_browser)


def role(given: Namespace) -> None:
    lab = exemplar.Lab()
    if given.user:
        exemplar.set_role(lab, given.user, given.role or "")
    show([{"user": user, "role": role} for user, role in exemplar.roles(lab).items()], given.json)


def backup(given: Namespace) -> None:
    path = exemplar.backup(exemplar.Lab(), given.file, progress=progress)
    progress_done()
    show([{"backup": str(path), "bytes": path.stat().st_size}], given.json)


def restore(given: Namespace) -> None:
    kept = exemplar.restore(exemplar.Lab(), given.file, force=given.force)
    show([{"restored": given.file} | ({"earlier_work": str(kept)} if kept else {})], given.json)


def check(given: Namespace) -> int:
    faults = exemplar.check(exemplar.Lab(), progress=progress)
    progress_done()
    if given.json:
        json_lines([{"sound": not faults, "faults": faults}])
    else:
        say("\n".join(faults) or "The audit trail, the records and every stored file are as they were written.")
    return int(bool(faults))
