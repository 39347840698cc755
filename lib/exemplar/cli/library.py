"""Commands on collections."""

from argparse import Namespace
from dataclasses import asdict

import exemplar
from exemplar.cli.output import json_lines, progress, progress_done, say, show
from exemplar.cli.parser import flag, sort_flags
from exemplar.kinds import load_kind


def list_collections(given: Namespace) -> None:
    rows = [
        {
            "collection": each.name,
            "kind": each.kind,
            "sources": each.sources,
            "measurements": each.measurements,
            "revision": each.revision,
        }
        for each in exemplar.Lab().collections()
    ]
    show(rows, given.json)


def add(given: Namespace) -> None:
    from exemplar.lab.library.importing import target

    lab = exemplar.Lab()
    lab.cluster = given.cluster or lab.cluster
    kind = load_kind(target(lab, given.collection, given.kind).kind)
    columns, _ = sort_flags(given, (*kind.columns, *kind.source_columns))
    done = exemplar.add(lab, given.collection, given.paths, kind=given.kind, columns=columns, progress=progress)
    progress_done()
    if given.json:
        json_lines([asdict(done)])
    else:
        say("\n".join([f"{done.collection}: added {done.added:,}, duplicates {done.duplicates:,}.", *done.notes]))


def example(given: Namespace) -> None:
    from exemplar.lab.library.examples import example_name

    made = exemplar.add_example(exemplar.Lab(), given.kind, progress=progress)
    progress_done()
    items = {**made.questioned, **made.documents}
    show([{"collection": example_name(given.kind), "try": k, "path": str(v)} for k, v in items.items()], given.json)


def export(given: Namespace) -> None:
    count = exemplar.export(exemplar.Lab(), given.collection, given.folder)
    show([{"exported": count, "folder": given.folder}], given.json)


def history(given: Namespace) -> None:
    entries = exemplar.history(exemplar.Lab(), given.collection, limit=max(given.limit, 0)).rows
    fields = ("number", "time", "actor", "action", "subject", "revision", "summary", *(["hash"] * given.json))
    show([{name: getattr(entry, name) for name in fields} for entry in entries], given.json)


def options(given: Namespace) -> None:
    kind = load_kind(given.kind)
    method = given.method or kind.default_method
    groups = {
        "add": kind.source_columns,
        "reading files": kind.columns,
        "lookup": kind.query,
        "examining": kind.options,
        "a case's charts": kind.view_options,
        f"--method {method}": kind.method(method).options,
    }
    rows = [
        {
            "flag": flag(option),
            "for": use,
            "takes": "|".join(map(str, option.choices)) or {"bool": "yes|no"}.get(option.type, option.type),
            "default": option.default,
            "meaning": f"{option.label}. {option.help}".strip(),
        }
        for use, each in groups.items()
        for option in each
    ]
    if not given.json:
        say(f"Methods: {', '.join(kind.methods)}. The first is the default.\n")
    show(rows, given.json)
