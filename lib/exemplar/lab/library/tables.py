"""The lab's own tables, which kinds name. A new edition replaces the last, and saved findings keep theirs."""

from pathlib import Path

from exemplar.errors import InputError
from exemplar.kinds import kind_names, load_kind
from exemplar.kinds.tables import LabTable
from exemplar.lab.home import Lab
from exemplar.records import Exhibit, File
from exemplar.store import audit, files, lab_records

TOPIC = "table"


def table_named(name: str) -> LabTable:
    known = {table.name: table for kind in kind_names() for table in load_kind(kind).tables}
    if name not in known:
        raise InputError(f"there is no table '{name}'; there is: {', '.join(known)}")
    return known[name]


def current_table(lab: Lab, name: str) -> File | None:
    lab.require("examiner")
    with lab.database.connect() as connection:
        record = lab_records.current(connection, TOPIC).get(name)
    return lab.originals.require_sound(lab.originals.file(record.data)) if record else None


def show_table(lab: Lab, name: str) -> Exhibit | None:
    """The lab's current table of this name, as it is understood; None where it has none."""
    table, file = table_named(name), current_table(lab, name)
    return table.show(file) if file else None


def import_table(lab: Lab, name: str, path: str | Path) -> Exhibit:
    """Check a table and make it the one that findings use from now on. Gives it as it was understood."""
    lab.require("curator")
    table, file = table_named(name), File(Path(path).name, Path(path))
    if not file.path.is_file():
        raise InputError("there is no such file", str(path))
    shown = table.show(file)
    lab.originals.keep(file)
    with lab.database.transaction() as connection:
        lab_records.put(connection, TOPIC, name, {"name": file.name, "sha256": file.sha256})
        files.register(connection, [file.sha256])
        audit.record(lab.database, lab.user.name, "import table", name, shown.caption)
    return shown


def withdraw_table(lab: Lab, name: str) -> None:
    lab.require("curator")
    table = table_named(name)
    with lab.database.transaction() as connection:
        if not (record := lab_records.current(connection, TOPIC).get(name)):
            raise InputError(f"the lab has no {table.label.lower()} to withdraw")
        lab_records.put(connection, TOPIC, name, None)
        audit.record(lab.database, lab.user.name, "withdraw table", name, record.data["name"])
