"""Commands that hand a collection or a case to another home."""

from dataclasses import asdict

import click

import exemplar
from exemplar.cli.commands import command
from exemplar.cli.output import json_lines, say, show, working
from exemplar.errors import InputError
from exemplar.records import File


@command("pack", "--case 2027-014 case.zip")
@click.argument("file")
@click.option("--collection", metavar="COLLECTION")
@click.option("--case", "number", metavar="CASE")
def pack(file: str, collection: str | None, number: str | None, as_json: bool) -> None:
    """Write a collection or a case to one file, for another lab."""
    with working() as progress:
        if collection and not number:
            path = exemplar.pack_collection(exemplar.Lab(), collection, file, progress=progress)
        elif number and not collection:
            path = exemplar.pack_case(exemplar.Lab(), number, file, progress=progress)
        else:
            raise InputError("say what to pack, with either --collection or --case")
    show([{"packed": str(path), "bytes": path.stat().st_size, "sha256": File("", path).sha256}], as_json)


@command("unpack", "case.zip")
@click.argument("file")
@click.option("--name", help="Another name for the collection, or another number for the case.")
def unpack(file: str, name: str | None, as_json: bool) -> None:
    """Check a packed collection or case, and add it to this home."""
    with working() as progress:
        done = exemplar.unpack(exemplar.Lab(), file, name=name, progress=progress)
    if as_json:
        json_lines([asdict(done)])
    else:
        what = f"the case {done.case}" if done.case else f"the collection {done.collections[0]}"
        say(f"Added {what}, which says that it is from {done.sender}. Every hash in its manifest is right.")
        say("\n".join([f"The file's SHA-256 is {done.sha256}.", *done.notes]))
