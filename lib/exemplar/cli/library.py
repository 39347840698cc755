"""Commands on collections."""

from dataclasses import asdict

import click

import exemplar
from exemplar.cli.commands import (
    collection_argument,
    command,
    kind_option,
    limit_option,
    method_option,
    paths_argument,
    set_option,
)
from exemplar.cli.flags import KindCommand, Offer, flag, item_columns, kind_values, meaning, takes
from exemplar.cli.output import json_lines, say, show, working
from exemplar.errors import InputError
from exemplar.kinds import load_kind


@command("list")
def list_collections(as_json: bool) -> None:
    """List the collections."""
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
    show(rows, as_json)


@command(
    "add", "lots a.csv --kind paper", KindCommand, offer=lambda kind: Offer((*item_columns(kind), *kind.source_columns))
)
@collection_argument
@paths_argument
@kind_option
@set_option
@click.option("--cluster", metavar="ADDRESS", help="Measure on the Dask cluster with this scheduler.")
def add(
    collection: str, paths: list[str], kind: str | None, stated: list[str], cluster: str | None, as_json: bool
) -> None:
    """Add references, all of them or none.

    A PATH is a measurement file, a folder, a ZIP or a table. A new collection needs --kind.
    """
    from exemplar.lab.library.importing import target

    lab = exemplar.Lab()
    lab.cluster = cluster or lab.cluster
    columns = kind_values(target(lab, collection, kind).kind, stated).columns
    with working() as progress:
        done = exemplar.add(lab, collection, paths, kind=kind, columns=columns, progress=progress)
    if as_json:
        json_lines([asdict(done)])
    else:
        counts = [f"added {done.added:,}"] if done.added or not done.described else []
        counts += [f"sources with new details {done.described:,}"] if done.described else []
        say("\n".join([f"{done.collection}: {', '.join(counts)}, duplicates {done.duplicates:,}.", *done.notes]))


@command("example", "paper")
@click.argument("kind")
def example(kind: str, as_json: bool) -> None:
    """Add a kind's simulated example."""
    from exemplar.lab.library.examples import example_name

    with working() as progress:
        made = exemplar.add_example(exemplar.Lab(), kind, progress=progress)
    items = {**made.questioned, **made.documents}
    show([{"collection": example_name(kind), "try": name, "path": str(path)} for name, path in items.items()], as_json)


@command("export", "lee2025 out")
@collection_argument
@click.argument("folder")
def export(collection: str, folder: str, as_json: bool) -> None:
    """Write a folder that add reads back."""
    show([{"exported": exemplar.export(exemplar.Lab(), collection, folder), "folder": folder}], as_json)


@command("history", "lee2025")
@click.argument("collection", required=False)
@limit_option
def history(collection: str | None, limit: int, as_json: bool) -> None:
    """Show the audit trail, newest first."""
    entries = exemplar.history(exemplar.Lab(), collection, limit=limit).rows
    fields = ["number", "time", "actor", "action", "subject", "revision", "summary", *(["hash"] if as_json else [])]
    show([{name: getattr(entry, name) for name in fields} for entry in entries], as_json)


@command("options", "paper --method forest")
@click.argument("name", metavar="KIND")
@method_option
def options(name: str, method: str | None, as_json: bool) -> None:
    """List a kind's methods and flags."""
    kind = load_kind(name)
    method = method or kind.default_method
    groups = {
        "add": kind.source_columns,
        "reading files": item_columns(kind),
        "lookup": kind.lookups.query if "lookup" in kind.tasks else (),
        "examining": (*kind.options, *kind.tables),
        "a case's charts": kind.view_options,
        f"--method {method}": kind.method(method).options,
    }
    rows = [
        {
            "flag": flag(option),
            "for": use,
            "takes": takes(option),
            "default": option.default,
            "meaning": meaning(option),
        }
        for use, each in groups.items()
        for option in each
    ]
    if not as_json:
        say(f"Methods: {', '.join(kind.methods)}. The first is the default.\n")
    show(rows, as_json)


@command("table", "listing cites.csv")
@click.argument("name")
@click.argument("file", required=False)
@click.option("--template", is_flag=True, help="Print an example of the table.")
@click.option("--withdraw", is_flag=True, help="Stop using it.")
def lab_table(name: str, file: str | None, template: bool, withdraw: bool, as_json: bool) -> None:
    """Show a table that the lab keeps for all collections, or import it."""
    from exemplar.lab.exhibits import freeze, table_rows
    from exemplar.lab.library.tables import table_named

    if sum([file is not None, template, withdraw]) > 1:
        raise InputError("give only one of FILE, --template and --withdraw")
    if template:
        say(table_named(name).template.rstrip())
        return
    lab = exemplar.Lab()
    if withdraw:
        exemplar.withdraw_table(lab, name)
    shown = exemplar.import_table(lab, name, file) if file else exemplar.show_table(lab, name)
    show(table_rows(freeze(shown)) if shown else [], as_json)
    if not as_json:
        say(shown.caption if shown else f"The lab has no table '{name}'.")
