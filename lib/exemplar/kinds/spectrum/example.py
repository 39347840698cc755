"""Simulated timbers: a table of reference spectra, single spectra to identify, and a small cube of two woods."""

import csv
from pathlib import Path

import numpy as np

from exemplar.kinds.base import Example
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED

WAVELENGTHS = np.arange(400.0, 1001.0, 4.0)
# How many specimens each has; the unequal numbers give SMOTE something to do.
SPECIES = {"rosewood": 4, "wenge": 8, "padauk": 7, "ebony": 6, "purpleheart": 5, "bubinga": 3}


def simulate(species: int, count: int, rng: np.random.Generator, x: Values = WAVELENGTHS) -> Values:
    """Reflectance of `count` specimens: a red edge and absorption bands that are the species' own, each varying."""
    own, position = np.random.default_rng([SEED, species]), np.linspace(0, 1, len(x))
    edge = own.uniform(0.3, 0.55) + rng.normal(0, 0.008, (count, 1))
    absorbance = 0.2 + own.uniform(0.8, 1.2) / (1 + np.exp((position - edge) / own.uniform(0.08, 0.12)))
    shapes = np.exp(-(((position - np.linspace(0.05, 0.95, 12)[:, None]) / 0.045) ** 2))
    depths = own.uniform(0, 0.09, len(shapes)) + rng.normal(0, 0.005, (count, len(shapes)))
    absorbance = (absorbance + depths @ shapes) * rng.normal(1, 0.04, (count, 1))
    return 10**-absorbance + rng.normal(0, 0.0004, absorbance.shape)


def write_example(folder: Path) -> Example:
    rng = np.random.default_rng(SEED)
    references = folder / "simulated-references.csv"
    with references.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["label", "specimen", "x_unit", "quantity", *(f"{x:g}" for x in WAVELENGTHS)])
        for species, (name, count) in enumerate(SPECIES.items()):
            for number, y in enumerate(simulate(species, count, rng), 1):
                table.writerow([f"Simulated {name}", f"{name}-{number}", "nm", "reflectance", *y.round(5)])

    questioned = {}
    for caption, name, species in (
        ("A simulated guitar fretboard, of rosewood", "fretboard", 0),
        ("A simulated bead, of a wood that the collection lacks", "bead", len(SPECIES) + 1),
    ):
        questioned[caption] = path = folder / f"simulated-{name}.csv"
        pairs = np.column_stack([WAVELENGTHS, simulate(species, 1, rng)[0]])
        np.savetxt(path, pairs, "%.5g", ",", header="Wavelength (nm),Reflectance", comments="")
    questioned["A simulated cube of a wenge lid with a rosewood inlay"] = _write_cube(folder, rng)
    return Example(references, questioned)


def _write_cube(folder: Path, rng: np.random.Generator) -> Path:
    from spectral.io.envi import save_image

    down, across = np.mgrid[:64, :96]
    inlay = (abs(down - 32) / 22 + abs(across - 60) / 26 < 1)[..., None]
    grain = 1 + 0.05 * np.sin(down / 1.5 + 2 * np.sin(across / 17))[..., None]
    reflectance = np.where(inlay, simulate(0, 1, rng), simulate(1, 1, rng)) ** grain
    counts = (10_000 * reflectance + rng.normal(0, 8, reflectance.shape)).clip(0)
    counts[8:13, 10:18] = 16_383  # a glint
    metadata = {
        "description": "Simulated cube",
        "wavelength": WAVELENGTHS.tolist(),
        "wavelength units": "nm",
        "reflectance scale factor": 10_000,
    }
    header = folder / "simulated-lid.bil.hdr"
    save_image(str(header), counts.round().astype(np.uint16), interleave="bil", ext="", metadata=metadata)
    return header.with_suffix("")
