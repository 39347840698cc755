import doctest
import re
import shlex
from pathlib import Path

import pytest

import exemplar
from exemplar.cli import main
from exemplar.cli.commands import group
from exemplar.cli.output import explain

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.mark.parametrize("name", group.commands)
def test_each_command_is_in_the_manual_and_its_example_parses(name):
    assert f"`exemplar {name}" in (DOCS / "command-line.md").read_text()
    group.commands[name].make_context(name, shlex.split(group.commands[name].example))


def test_help_shows_the_flags_of_a_kind_and_its_method(capsys):
    assert main(["identify", "--help"]) == 0
    assert "--claimed-date DATE" in capsys.readouterr().out
    assert main(["validate", "--help"]) == 0
    assert "--decisive-ratio" in capsys.readouterr().out
    assert main(["identify", "--method", "forest", "lee2025", "-h"]) == 0
    shown = capsys.readouterr().out
    assert "--claimed-date" in shown and "--ranks 5|10" in shown and "kind spectrum" not in shown


def test_the_python_examples_run(lots_table, sheet, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(exemplar).failed == 0
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    exec("\n".join(blocks), {})
    assert (tmp_path / "report.pdf").exists()
    assert [name for name in exemplar.__all__ if f"`{name}`" not in (DOCS / "python.md").read_text()] == []


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("--step 1.60 --angle 132.5", [("H202103", False)]),
        ("--step=1,60 --angle 312.5", [("H202103", False)]),
        ("--angle -47.5 --step 1.60", [("H202103", False)]),
        ("--step 1.64 --angle 129.8 --rank 3", [("H202304", False), ("H202307", False)]),
        ("--step 1.66 --angle 132.4", [("H202112", False), ("H202206", True)]),
        ("--step 0.80 --angle 45", []),
    ],
)
def test_look_ups_in_the_real_readings(command, query, first):
    status, lines, _ = command("lookup", "lee2025", *query.split())
    assert (status, [(line["label"], line["mirrored"]) for line in lines][: len(first) or None]) == (0, first)


def test_from_an_empty_home_to_a_report(command, lots_table, sheet, tmp_path):
    assert command("add", "lots", lots_table, "--kind", "paper", "--set", "manufacturer=M")[1][0]["added"] == 12
    assert command("list")[1][1] == {
        "collection": "lots",
        "kind": "paper",
        "sources": 3,
        "measurements": 12,
        "revision": 1,
    }
    assert command("inspect", sheet, "--kind", "paper")[1][0]["marks"][0]["step_mm"] == 1.7
    _, (line,), _ = command(
        "identify", "lots", sheet, "--claimed-date", "2021-06-01", "--case", "1", "--output", tmp_path / "f.csv"
    )
    assert (line["verdict"], line["candidates"][0]["label"], line["dating"]) == ("match", "B", "possible")
    assert "match" in (tmp_path / "f.csv").read_text()
    assert command("validate", "lots", "--pdf", tmp_path / "v.pdf")[1][0]["f1"] == 1
    assert command("sign-off", "1", "--reviewer", "Lee")[1][0]["status"] == "signed off"
    assert command("reproduce", "1")[1][0]["agrees"]
    for words in (
        "list",
        "history",
        "cases",
        "case 1",
        "reproduce 1",
        "validate lots",
        "options paper",
        "role",
        "check",
    ):
        assert main(words.split()) == 0


def test_a_bad_item_has_its_line_and_the_batch_goes_on(command, lots, sheet, write):
    status, lines, error = command("identify", "lots", write("bad.csv", "step_1,angle_1\n-2,10\n"), sheet)
    assert (status, [set(line) >= {"item", "error"} for line in lines]) == (2, [True, False])
    assert "bad.csv, row 2" in error


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("lookup nowhere --step 1 --angle 1", "no collection 'nowhere'"),
        ("lookup lee2025 --step -1 --angle 1", "at least"),
        ("lookup lee2025 --step nan --angle 1", "a number"),
        ("lookup lee2025 --stpe 1", "no flag --stpe"),
        ("lookup lee2025 --step --angle 1", "--step needs a value"),
        ("identify lee2025 x.csv --case", "--case needs a value"),
        ("identify lee2025 x.csv --dpi 1 --dpi 2", "--dpi is given twice"),
        ("identify lee2025", "PATH"),
        ("identify lee2025 x.csv --collection y", "no flag --collection"),
        ("frobnicate", "frobnicate"),
        ("add new x.csv", "--kind"),
        ("add new x.csv --kind stone", "no kind 'stone'"),
        ("add lee2025 x.csv", "x.csv: there is no such file"),
        ("identify lee2025 x.csv --method magic", "no method 'magic'"),
        ("identify lee2025 x.csv --claimed-date 03/04/2021", "a date such as"),
        ("validate lee2025 --claimed-date 2021-01-01", "no flag --claimed-date"),
    ],
)
def test_bad_input_exits_2_with_its_cause(command, words, cause):
    status, lines, error = command(*words.split())
    assert (status, lines) == (2, [])
    assert cause in error


def test_an_ambiguous_date_names_the_flag_that_settles_it(command, write):
    table = write("t.csv", "label,date,step_1,angle_1\nA,03/04/2021,1.5,130\n")
    assert "--set date_order=day-first|month-first" in command("add", "x", table, "--kind", "paper")[2]
    command("add", "x", table, "--kind", "paper", "--set", "date_order=day-first")
    assert command("lookup", "x", "--step", 1.5, "--angle", 130)[1][0]["date"] == "2021-04-03"


def test_a_kind_from_another_package_runs_through_the_commands(command, toy, tmp_path):
    coin = command("example", "coin")[1][0]["path"]
    assert command("inspect", coin, "--kind", "coin", "--tare", 2)[1][0]["mass_g"] == pytest.approx(5.05)
    tight, loose = (command("identify", "simulated-coin", coin, "--tolerance", each)[1][0] for each in (0.01, 1))
    assert tight["candidates"][0]["score"] > loose["candidates"][0]["score"]
    assert command("identify", "simulated-coin", coin, "--case", "1")[1][0]["candidates"][0]["label"] == "South"
    assert command("validate", "simulated-coin")[1][0]["accuracy"] == 1
    assert command("report", "1", tmp_path / "r.pdf")[0] == 0
    command("export", "simulated-coin", tmp_path / "out")
    assert command("add", "again", tmp_path / "out", "--kind", "coin")[1][0]["added"] == 21


def test_readings_of_one_specimen_give_one_answer(command, toy, write, capsys):
    command("example", "coin")
    words = ["identify", "simulated-coin", *(str(write(f"{n}.coin", f"7.0{n}")) for n in (3, 4)), "--set", "specimen=Q"]
    first, second = command(*words)[1]
    assert first["combined"] == second["combined"]
    assert [first["combined"][name] for name in ("specimen", "verdict", "shortlist")] == ["Q", "match", ["South"]]
    assert "error" not in first and first["measured_error"]["wrong_match"] == 0
    main(words)
    printed = capsys.readouterr().out
    assert (
        printed.startswith(f"Q: {first['combined']['headline']}")
        and printed.count("Verdict") == 1
        and "4.coin" in printed
    )


def test_a_case_is_opened_reviewed_issued_and_recalled_by_commands(command, toy, lab, tmp_path):
    def run(words):
        status, lines, error = command(*shlex.split(words))
        assert status == 0, error
        return lines

    coin = run("example coin")[0]["path"]
    assert "the customer" in run("describe 1 --examiner Kim --opinion Genuine")[0]["missing"]
    run("profile --name Assay --address Town")
    run("describe 1 --customer Court")
    run("item 1 Q1 --condition Worn")
    assert run("item 1 q1 --received 2024-12-01")[0]["missing"] == []
    validation = run("validate simulated-coin")[0]["validation"]
    assert run(f"approve simulated-coin {validation}")[0]["current"]
    command("identify", "simulated-coin", coin, "--case", "2")
    assert run("finding 2 1 --move-to 1")[0]["findings"] == 0
    assert run("return 1 Weigh --reviewer Lee")[0]["status"] == "returned"
    version = run("finding 1 1 --notes Weighed")[0]["version"]
    assert command("sign-off", "1", "--reviewer", "Lee", "--seen", version - 1)[0] == 2
    run(f"sign-off 1 --reviewer Lee --seen {version}")
    assert command("issue", "1", tmp_path / "a.pdf")[1][0]["number"] == "1/R1"
    exemplar.merge(lab, "simulated-coin", ["South"], "Quay")
    assert run("case 1")[0]["outdated"] == run("recall --list")[0]["causes"] != []
    assert command("recall")[0] == 1
    assert run("cases --only flagged")[0]["case"] == "1"
    assert not run("finding 1 1 --renew --amendment Renamed")[0]["flagged"]
    command("report", "1", tmp_path / "b.pdf", "--issued", "r1")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


def test_a_choice_with_spaces_can_be_pasted():
    said = explain(exemplar.UnstatedError("unclear", column="encoding", choices=["cp949: A, B", "cp1252: C's"]))
    pasted = [shlex.split(line) for line in said.splitlines()[1:]]
    assert pasted == [["--set", "encoding=cp949: A, B"], ["--set", "encoding=cp1252: C's"]]
