"""Wire marks from scans, beside NumPy's fft2 with scikit-image's peak_local_max: accuracy, time and memory.

    python benchmarks/paper_scans.py DATA [--fonts FOLDER] [--pages 90] [--seed 1000] [--only CHECK...]

DATA holds known-marks/ and laid/. All other pages are simulated afresh.
"""

import argparse
import csv
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil
from paper_scans_pages import STYLES, fabric, surface, write_page
from PIL import Image

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_sensed
from exemplar.kinds.paper.marks import to_points, to_steps
from exemplar.kinds.paper.scans.compare import compare
from exemplar.kinds.paper.scans.measure import measure
from exemplar.kinds.paper.scans.simulate import FLATBED, simulate_scan, simulate_sheet, simulate_type
from exemplar.readers.images import image_pages
from exemplar.records import File, Measurement

FOUND = 0.008  # per mm
A4 = (210, 297)


def given(path):
    return Measurement(path.name, {"file": File(path.name, path)})


def exemplar(path):
    return measure(given(path))["points"][:10]


def baseline(path):
    """The ten highest local maxima of the half plane, between steps of 0.3 and 3.5 mm."""
    from skimage.feature import peak_local_max

    with Image.open(path) as image:
        pixels, pitch = np.asarray(image.convert("F"), float), 25.4 / float(image.info["dpi"][0])
    heights = np.fft.fftshift(np.abs(np.fft.fft2(pixels - pixels.mean())))
    down, across = (np.fft.fftshift(np.fft.fftfreq(side, pitch)) for side in pixels.shape)
    radius = np.hypot(down[:, None], across)
    heights *= (radius > 1 / 3.5) & (radius < 1 / 0.3) & (down[:, None] <= 0)
    rows, columns = peak_local_max(heights, min_distance=3, num_peaks=10).T
    return np.column_stack([across[columns], -down[rows]])


METHODS = (exemplar, baseline)


def errors(points, among):
    """From each point to the nearest of the others, per mm."""
    return np.linalg.norm(points[:, None] - np.concatenate([among, -among]), axis=2).min(axis=1, initial=np.inf)


def show(check, *figures):
    print(f"| {check} | {' | '.join(map(str, figures))} |", flush=True)


def share(hits):
    return f"{np.sum(hits)} of {np.size(hits)}"


def known(options, folder):
    with (options.data / "known-marks" / "truth.csv").open() as stream:
        truth = {}
        for row in csv.DictReader(stream):
            truth.setdefault(row["file"], []).append(to_points(float(row["step_mm"]), float(row["angle_deg"])))

    def misses(method, start):
        names = [name for name in truth if name.startswith(start)]
        return np.concatenate([errors(np.array(truth[n]), method(options.data / "known-marks" / n)) for n in names])

    show("known-marks, printed: true marks in the top ten", *(share(misses(m, "printed") < FOUND) for m in METHODS))
    show("known-marks, blank: median error per mm", *(f"{np.median(misses(m, 'blank')):.5f}" for m in METHODS))


def laid(options, folder):
    with (options.data / "laid" / "rough-steps.csv").open() as stream:
        rough = {options.data / "laid" / row["file"]: float(row["step_mm"]) for row in csv.DictReader(stream)}
    near = [
        [np.any(np.abs(to_steps(method(path)[:1])[0] / step - 1) < 0.03) for path, step in rough.items()]
        for method in METHODS
    ]
    show("real laid paper: strongest mark within 3% of the rough step", *map(share, near))


def simulated(options, folder):
    def pages(styles, *, marked, count=options.pages, **light):
        for number in range(count):
            random = np.random.default_rng(seed := options.seed + 10_000 * marked + number)
            points, contrasts = (each[: None if marked else 0] for each in (surface if light else fabric)(random))
            dpi, style = (
                int(random.choice([200, 300, 300, 400, 600] if light else [150, 200, 300, 300, 400])),
                styles[number % len(styles)],
            )
            page = folder / "page"
            write_page(page, points, contrasts, style=style, seed=seed, dpi=dpi, fonts=options.fonts, **light)
            yield style, points, [method(page) for method in METHODS]

    def show_false(check, results):
        for name, both in (("one face", False), ("the back or both faces", True)):
            chosen = [
                (truth, found) for style, truth, found in results if (style in ("both faces", "back only")) == both
            ]
            false = [[np.any(errors(each, truth) > FOUND) for each in found] for truth, found in chosen]
            show(f"{check}, on {name}: pages with a false mark", *map(share, np.transpose(false)))

    printed = list(pages(STYLES, marked=True))
    hits = np.concatenate([[errors(truth, each) < FOUND for each in found] for _, truth, found in printed], axis=1)
    show("varied print: true marks in the top ten", *map(share, hits))
    show_false("varied print", printed)
    show_false("print, no marks", list(pages(STYLES, marked=False)))
    printed = list(pages(STYLES, marked=True, reflected=True))
    hits = np.concatenate([[errors(truth, each) < FOUND for each in found] for _, truth, found in printed], axis=1)
    show("reflected light, varied print: true marks in the top ten", *map(share, hits))
    show_false("reflected light, varied print", printed)
    show_false("reflected light, no marks", list(pages((*STYLES, "blank"), marked=False, reflected=True)))
    scraps = pages((*STYLES, "blank"), marked=False, reflected=True, size_mm=(60, 25))
    show_false("reflected light, no marks, 60 x 25 mm", list(scraps))
    blank = pages(["blank"], marked=True, count=options.pages // 3)
    misses = np.concatenate([[errors(truth, each) for each in found] for _, truth, found in blank], axis=1)
    show("blank 128 mm: median error per mm", *(f"{each:.5f}" for each in np.median(misses, axis=1)))


def documents(options, folder):
    """Four pages at any turn, face and print. Every other document has a page that shares only the strongest mark."""
    outcomes = {True: [], False: []}
    for number in range(options.pages // 3):
        random, swapped, pages = np.random.default_rng([options.seed, number]), number % 2 == 0, []
        usual = fabric(random)[0] @ [1, 1j]
        other = usual + np.array([0, 1, 1, 2, 1.5]) * 1j * usual[0] * random.uniform(0.025, 0.08)
        for page in range(4):
            waves = other if swapped and page == 2 else usual
            waves = waves + random.normal(0, 0.004) * waves.real
            waves = (waves.conj() if random.integers(2) else waves) * 1j ** (
                random.integers(2) + random.normal(0, 0.02)
            )
            path, points = folder / "page", np.column_stack([waves.real, waves.imag])
            style, seed = random.choice(STYLES), random.integers(2**31)
            write_page(path, points, fabric(random)[1], style=style, seed=seed, dpi=200, fonts=options.fonts)
            pages.append(replace(given(path), features=measure(given(path))))
        groups = [row["group"] for row in compare(pages).details["pages"]]
        outcomes[swapped].append(groups == [1, 1, 1 + swapped, 1])
    show("documents with a swapped page: that page alone", share(outcomes[True]), "")
    show("documents of one paper: one group", share(outcomes[False]), "")


def readings(options, folder):
    """Two sheets of one fabric and one of another from the same mill, by a sensor."""
    random = np.random.default_rng(options.seed)
    for count in (1, 4):
        found = []
        for _ in range(300):
            usual, other = simulate_fabric(random), simulate_fabric(random)
            sheets = [
                [
                    Measurement("row", columns={"specimen": name}, features=simulate_sensed(weave, random))
                    for _ in range(count)
                ]
                for name, weave in (("a", usual), ("b", usual), ("c", other))
            ]
            found.append([compare(sheets[0] + second).verdict == "no match" for second in sheets[1:]])
        same, different = np.transpose(found)
        show(f"sensor, {count} a sheet: two sheets of one fabric called different", share(same), "")
        show(f"sensor, {count} a sheet: two fabrics called different", share(different), "")


def speed(options, folder):
    paths = {"transmitted light at 300 dpi": options.data / "known-marks" / "printed-a4-300dpi.jpg"}
    points, contrasts = surface(np.random.default_rng(options.seed))
    for dpi in (300, 600):
        light = simulate_sheet(points, seed=0, contrasts=contrasts, size_mm=A4, dpi=dpi, reflected=True)
        light *= 1 - 0.85 * simulate_type(light.shape[::-1], seed=0, dpi=dpi)
        path = paths[f"reflected light at {dpi} dpi"] = folder / f"a4-{dpi}.jpg"
        simulate_scan(light, seed=0, **FLATBED).save(path, dpi=(dpi, dpi), quality=88)
    for name, path in paths.items():
        seconds = {method: [] for method in METHODS}
        for _ in range(5):
            for method in METHODS:
                start = time.process_time()
                method(path)
                seconds[method].append(time.process_time() - start)
        medians = (f"{np.median(each):.2f}" for each in seconds.values())
        show(f"printed A4 JPEG, {name}, decoding included: processor seconds", *medians)


def memory(options, folder):
    points, contrasts = fabric(np.random.default_rng(options.seed))
    write_page(folder / "a4", points, contrasts, style="type", seed=options.seed, dpi=300, size_mm=A4)
    page = Image.open(folder / "a4")
    large = page.resize((4 * page.width, 4 * page.height), Image.Resampling.BICUBIC)
    Image.fromarray(np.asarray(large) * np.uint16(257)).save(folder / "16-bit.tif", dpi=(1200, 1200))
    for name in ("colour.jpg", "colour.tif", "colour.pdf"):
        large.convert("RGB").save(folder / name, dpi=(1200, 1200))
    for count in (10, 100):
        page.save(folder / f"{count}-pages.pdf", save_all=True, append_images=[page] * (count - 1), dpi=(300, 300))
    for name in ("16-bit.tif", "colour.jpg", "colour.tif", "colour.pdf", "10-pages.pdf", "100-pages.pdf"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pid, work = pool.submit(own_pid).result(), pool.submit(compare_file, folder / name)
            peak = 0
            while not work.done():
                peak = max(peak, psutil.Process(pid).memory_info().rss)
                time.sleep(0.005)
        assert errors(points, work.result()).max() < FOUND
        show(f"A4 at {300 if 'pages' in name else 1200} dpi, {name}: peak MB", round(peak / 1e6), "")


def own_pid():
    return psutil.Process().pid


def compare_file(path):
    pages = [replace(page, features=measure(page)) for page in image_pages(given(path))]
    compare(pages)
    return pages[-1].features["points"]


def main():
    checks = {check.__name__: check for check in (known, laid, simulated, documents, readings, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fonts", type=lambda folder: sorted(Path(folder).rglob("*.ttf")), default=[])
    parser.add_argument("--pages", type=int, default=90, help="simulated pages for each row")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    options = parser.parse_args()
    cv2.setNumThreads(1)
    print("| Check | Exemplar | Baseline |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            checks[name](options, Path(folder))


if __name__ == "__main__":
    main()
