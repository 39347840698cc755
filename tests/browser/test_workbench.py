"""What only a browser can show: its history, the pointer and the keyboard."""

import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import exemplar


def settle(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def test_the_workbench(page, serve, upload, lots, sheet, tmp_path):
    exemplar.fit(lots, "lots")
    result, colleague = (
        exemplar.identify(lots, "lots", sheet),
        exemplar.Lab(lots.home, exemplar.User("Kim", "examiner")),
    )
    for number in ("C-1", "C-2"):
        exemplar.save_to_case(colleague, number, result)
    url = serve()

    # Enter gives a typed date's answer, and Back comes to it again in one press.
    page.goto(f"{url}/examine?collection=lots")
    upload(page.locator("input[type=file]").first, sheet)
    page.get_by_role("textbox", name="Claimed date").fill("2019-05-01")
    page.keyboard.press("Enter")
    dated = "1 May 2019"
    expect(page.get_by_role("status").filter(has_text=dated)).to_be_visible()
    page.get_by_role("link", name="Methods", exact=True).click()
    expect(page.get_by_role("button", name="Validate")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("status").filter(has_text=dated)).to_be_visible()

    # A row opens by the keyboard, a reload keeps the case and its tab, and a double click signs one case.
    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_role("link", name="Open case C-1").press("Enter")
    page.get_by_role("tab", name="Review and report").click()
    page.wait_for_url("**tab=review")
    page.reload()
    page.get_by_role("button", name="Sign off").dblclick(delay=150)
    expect(page.get_by_text("reviewed by")).to_be_visible()
    assert [(each.number, each.status) for each in exemplar.cases(lots).rows] == [
        ("C-1", "signed off"),
        ("C-2", "open"),
    ]

    # A click on the map fills in the query.
    page.goto(f"{url}/look_up?collection=lots")
    mark = page.get_by_test_id("stVegaLiteChart").first.locator(".mark-symbol.role-mark path").last
    mark.click(force=True)
    expect(page.get_by_role("textbox", name="Step")).to_have_value(re.compile(r"\d"))
    expect(page.get_by_role("status").filter(has_text="lot")).to_be_visible()

    # The ruler measures the paper, and a dragged box becomes the region. The picture is 50.8 mm a side.
    noise = np.random.default_rng(0).integers(150, 200, (600, 600), np.uint8)
    Image.fromarray(noise).save(tmp_path / "scan.png", dpi=(300, 300))
    page.goto(f"{url}/compare?tab=item")
    upload(page.locator("input[type=file]").first, tmp_path / "scan.png")
    page.get_by_label("Ruler").check()
    box = page.locator("svg image").bounding_box()

    def at(across, down):
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    drag(page, at(0.25, 0.5), at(0.75, 0.5))
    expect(page.get_by_text(re.compile(r"^25\.\d mm$")).last).to_be_visible()
    page.get_by_text("Mark a region").click()
    expect(page.get_by_label("Ruler")).to_have_count(0)
    expect(page.locator("svg image")).to_be_visible()
    settle(page)
    drag(page, at(0.1, 0.2), at(0.9, 0.7))
    settle(page)
    page.get_by_role("button", name="Measure this box").click()
    edges = re.findall(r"\d+", page.get_by_text("Applied: region").inner_text())
    assert np.allclose([int(each) for each in edges], [60, 120, 540, 420], atol=6)
