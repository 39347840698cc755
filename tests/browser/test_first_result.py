"""The main job in a real browser, from the checkout and from a built wheel."""

import csv
import io
import os
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from exemplar.resources import ROOT


def mirrored_readings():
    """The real readings as if each sheet lay face down, with nothing left to tell their lots."""
    rows = list(csv.DictReader((ROOT / "db" / "lee2025.csv").read_text().splitlines()))
    names = [name for name in rows[0] if name.startswith(("step", "angle"))]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(names)
    for row in rows:
        writer.writerow(f"{(180 - float(row[n])) % 360:.1f}" if n.startswith("angle") else row[n] for n in names)
    return [row["label"] for row in rows], text.getvalue().encode()


def test_each_real_reading_mirrored_and_uploaded_finds_its_own_lot(page, serve, upload):
    labels, table = mirrored_readings()
    page.goto(serve())
    page.get_by_role("link", name="Examine", exact=True).click()
    upload(page.locator("input[type=file]").first, {"name": "down.csv", "mimeType": "text/csv", "buffer": table})
    page.get_by_role("button", name="Open down.csv, row 3").click()
    expect(page.get_by_role("status").filter(has_text="down.csv, row 3")).to_be_visible()
    # The answer, its first chart and its candidates are in sight together.
    expect(page.get_by_test_id("stVegaLiteChart").first).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("cell", name=labels[1]).first).to_be_in_viewport()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    findings = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    for label, finding in zip(labels, findings, strict=True):
        assert finding["candidate_1"] == label or (finding["verdict"] == "inconclusive" and label in finding["reason"])


def test_a_built_wheel_runs_the_app_from_another_folder(page, start, free_port, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if name.endswith((".duckdb", "secrets.toml", ".pyc"))]
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))  # comes before the checkout's own entry
    where = [sys.executable, "-c", "from exemplar.resources import ROOT; print(ROOT)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(f"{tmp_path}{os.sep}site")
    port = free_port()
    page.goto(
        start([sys.executable, "-m", "exemplar", "serve", "--port", str(port), "--no-browser"], port) + "/look_up"
    )
    page.get_by_role("textbox", name="Step").press_sequentially("1.60")
    page.get_by_role("textbox", name="Angle").press_sequentially("132.5")
    expect(page.get_by_role("row").nth(1)).to_contain_text("H202103")
