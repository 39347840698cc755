"""Freshly simulated inputs for the benchmarks."""

import datetime
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from exemplar.kinds.paper.example.simulate import simulate_fabric, simulate_reading
from exemplar.kinds.paper.marks import BIN
from exemplar.kinds.paper.marks.align import from_waves
from exemplar.kinds.paper.scans.simulate import write_document, write_scan
from exemplar.kinds.rock.example.simulate import Bed, simulate_rock
from exemplar.kinds.signature.example.simulate import imitated, signed, slip
from exemplar.kinds.spectrum.example import WAVELENGTHS, simulate
from exemplar.kinds.wood.example.simulate import Anatomy, section


def write_readings(path: Path, lots: int, each: int, seed: int, *, questioned: int = 0) -> list[tuple[float, float]]:
    """A sensor's table of `each` readings a lot, a hundred lots a mill, and beside it `questioned` more without labels.

    Returns a telling mark of each of the first lots, for look-ups.
    """
    rng = np.random.default_rng(seed)
    mills = rng.uniform([85, 48], [115, 62], (-(-lots // 100), 2))
    fabrics = [simulate_fabric(rng, weave=mills[lot // 100, 0], rise=mills[lot // 100, 1]) for lot in range(lots)]
    names = [f"{what}_{rank}" for what in ("step", "angle") for rank in range(1, 11)]

    def readings(of: np.ndarray) -> pl.DataFrame:
        return pl.DataFrame(np.array([np.concatenate(simulate_reading(fabrics[lot], rng)) for lot in of]), names)

    lot = pl.Series(np.arange(lots).repeat(each))
    table = readings(lot.to_numpy()).with_columns(
        label=pl.format("Simulated lot {}", lot),
        manufacturer=pl.format("Simulated mill {}", lot // 100),
        date=datetime.date(2005, 1, 1) + pl.duration(days=lot % 100 * 60),
        specimen=pl.format("s{}", pl.int_range(pl.len())),
    )
    table.write_csv(path)
    if questioned:
        readings(rng.integers(lots, size=questioned)).write_csv(path.with_name(f"{path.stem}-questioned.csv"))
    return [(float(1 / BIN / abs(fabric[1])), float(np.degrees(np.angle(fabric[1])))) for fabric in fabrics[:20]]


def _marks(rng: np.random.Generator) -> np.ndarray:
    return from_waves(simulate_fabric(rng)) * BIN


def write_scans(folder: Path, count: int, seed: int) -> Path:
    """Printed scans, ten a lot."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        if number % 10 == 0:
            marks, lot = _marks(rng), folder / f"Simulated lot {number // 10}"
            lot.mkdir(parents=True)
        write_scan(lot / f"{number}.jpg", marks, seed=seed + number, printed=True)
    return folder


def write_late_lot(path: Path, seed: int) -> Path:
    """One lot that no table of `write_readings` has."""
    write_readings(path, 1, 20, seed + 1)
    path.write_text(path.read_text().replace("Simulated lot", "Simulated late lot"))
    return path


def write_contract(path: Path, pages: int, seed: int) -> Path:
    """Its third page is on other paper."""
    rng = np.random.default_rng(seed)
    usual, odd = _marks(rng), _marks(rng)
    write_document(path, [odd if page == 2 else usual for page in range(pages)], seed=seed)
    return path


def write_signatures(folder: Path, writers: int, seed: int) -> tuple[Path, Path]:
    """Eight references a writer, and a questioned signature and an imitation of each."""
    for writer in range(seed, seed + writers):
        drawn = {f"references/{writer}/{n}.png": signed(writer, n) for n in range(8)}
        drawn |= {f"questioned/{writer}/a.png": signed(writer, 8), f"questioned/{writer}/b.png": imitated(writer, 0)}
        for name, strokes in drawn.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            slip(strokes).save(folder / name, compress_level=1)
    return folder / "references", folder / "questioned"


def write_pictures(folder: Path, count: int, seed: int) -> Path:
    """Small pictures of noise, a hundred a label, to fill a gallery."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        (label := folder / f"Simulated species {number // 100}").mkdir(parents=True, exist_ok=True)
        coarse = Image.fromarray(rng.integers(60, 200, (64, 64), np.uint8))
        coarse.resize((256, 256), Image.Resampling.BILINEAR).save(label / f"{number}.jpg", quality=60)
    return folder


def write_spectra(folder: Path, species: int, seed: int) -> tuple[Path, Path]:
    """A table of ten reference spectra a species, and a table with a questioned one of each."""
    rng = np.random.default_rng(seed)
    spectra = np.array([simulate(seed + each, 11, rng) for each in range(species)])
    names, units = [f"{x:g}" for x in WAVELENGTHS], {"x_unit": pl.lit("nm"), "quantity": pl.lit("reflectance")}
    references, questioned = folder / "spectra.csv", folder / "spectra-questioned.csv"
    labels = pl.format("Simulated species {}", pl.int_range(pl.len()) // 10)
    pl.DataFrame(np.vstack(spectra[:, 1:]), names).with_columns(label=labels, **units).write_csv(references)
    pl.DataFrame(spectra[:, 0], names, orient="row").with_columns(**units).write_csv(questioned)
    return references, questioned


def write_sections(folder: Path, species: int, seed: int) -> tuple[Path, Path]:
    """Micrographs of six trees a species, and a questioned one of each."""
    rng = np.random.default_rng(seed)
    anatomies = [Anatomy(150, 30, 200, 20, 200, 0.5).of_a_tree(rng, 0.4) for _ in range(species)]
    return _write_images(folder / "wood", "label", lambda n: section(anatomies[n].of_a_tree(rng), rng), species)


def write_cuttings(folder: Path, depths: int, seed: int) -> tuple[Path, Path]:
    """Photographs of six pieces a depth, and a questioned one of each."""
    rng = np.random.default_rng(seed)
    beds = [Bed(*rng.uniform([2.5, 0, 0], [15, 0.25, 0.3])) for _ in range(depths)]
    return _write_images(folder / "rock", "depth_m", lambda n: np.uint8(255 * simulate_rock(beds[n], rng)), depths)


def _write_images(folder: Path, column: str, draw: Callable[[int], np.ndarray], sources: int) -> tuple[Path, Path]:
    references, questioned = folder / "references", folder / "questioned"
    references.mkdir(parents=True)
    questioned.mkdir()
    rows = []
    for source in range(sources):
        Image.fromarray(draw(source)).save(questioned / f"{source}.png")
        for number in range(6):
            rows.append(
                {"file": f"{source}-{number}.png", column: 2000 + 10 * source, "specimen": f"{source}-{number}"}
            )
            Image.fromarray(draw(source)).save(references / rows[-1]["file"])
    pl.DataFrame(rows).write_csv(references / "references.csv")
    return references, questioned
