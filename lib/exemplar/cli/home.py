"""Commands on the home as a whole."""

import click

import exemplar
from exemplar.cli.commands import command
from exemplar.cli.output import json_lines, say, show, working


@command("serve", "--port 8600")
@click.option("--port", type=int)
@click.option("--address", help="To listen on. Any but loopback needs sign-in.")
@click.option("--no-browser", is_flag=True)
def serve(port: int | None, address: str | None, no_browser: bool, as_json: bool) -> None:
    """Open the app."""
    from exemplar.ui.server import serve

    serve(port, address, not no_browser)


@command("role", "kim@lab.example curator")
@click.argument("user", required=False)
@click.argument("role", default="")
def role(user: str | None, role: str, as_json: bool) -> None:
    """List the users' roles, or set one.

    ROLE is examiner, curator, admin or none.
    """
    lab = exemplar.Lab()
    if user:
        exemplar.set_role(lab, user, role)
    show([{"user": name, "role": held} for name, held in exemplar.roles(lab).items()], as_json)


@command("backup", "january.zip")
@click.argument("file")
def backup(file: str, as_json: bool) -> None:
    """Write the whole home to a new file."""
    with working() as progress:
        path = exemplar.backup(exemplar.Lab(), file, progress=progress)
    show([{"backup": str(path), "bytes": path.stat().st_size}], as_json)


@command("restore", "january.zip")
@click.argument("file")
@click.option("--force", is_flag=True, help="Replace the home's work, after a backup of it.")
def restore(file: str, force: bool, as_json: bool) -> None:
    """Bring a backup back."""
    kept = exemplar.restore(exemplar.Lab(), file, force=force)
    show([{"restored": file} | ({"earlier_work": str(kept)} if kept else {})], as_json)


@command("check")
def check(as_json: bool) -> int:
    """Verify the audit trail and every stored file."""
    with working() as progress:
        faults = exemplar.check(exemplar.Lab(), progress=progress)
    if as_json:
        json_lines([{"sound": not faults, "faults": faults}])
    else:
        say("\n".join(faults) or "The audit trail, the records and every stored file are as they were written.")
    return 1 if faults else 0


@command("profile", '--name "Northern Document Laboratory" --logo logo.png')
@click.option("--name")
@click.option("--address")
@click.option("--contact")
@click.option("--accreditation", help="A line for the letterhead.")
@click.option("--logo", metavar="FILE", help='A PNG or JPEG picture; "" removes it.')
def profile(as_json: bool, **given: str | None) -> None:
    """Show the laboratory as its reports name it, or change that."""
    lab = exemplar.Lab()
    now = exemplar.profile(lab) if set(given.values()) == {None} else exemplar.set_profile(lab, **given)
    show([{name: getattr(now, name) for name in given} | {"logo": now.logo is not None}], as_json)
