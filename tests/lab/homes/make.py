"""Write misread.zip: a home of simulated files that later readers take otherwise. Run it with Exemplar 0.2.0."""

import tempfile
import zipfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageDraw

import exemplar

X = np.arange(400, 1000, 20)
UNITS = {"x_unit": "nm", "quantity": "reflectance"}
RANDOM = np.random.default_rng(0)


def spectrum(source):
    return (0.4 + 0.2 * np.sin(X / (50 + 30 * source)) + RANDOM.normal(0, 0.005, len(X))).round(4)


def table(path, rows, encoding="ascii"):
    path.write_bytes("".join(",".join(map(str, row)) + "\n" for row in rows).encode(encoding))
    return path


def add_spectra(lab, folder):
    def add(path, collection="spectra", **columns):
        exemplar.add(lab, collection, path, kind="spectrum", columns=UNITS | columns)

    for source, (label, encoding) in enumerate({"Ipê": "cp1252", "잣": "cp949"}.items()):
        add(
            table(
                folder / f"{encoding}.csv", [["label", *X], *([label, *spectrum(source)] for _ in range(3))], encoding
            )
        )
    y = spectrum(0)
    columns = zip(X, 4000 + X, (4000 * y).round(), y, strict=True)
    add(table(folder / "raw.csv", [["nm", "Reference", "Sample", "Reflectance"], *columns]), label="Ipê")
    add(
        table(folder / "pixels.csv", zip(range(len(X)), X, spectrum(0), spectrum(0), strict=True)),
        "pixels",
        label="Ipê",
    )
    np.tile(1000 * spectrum(1), (2, 2, 1)).astype(">u2").tofile(folder / "cube.img")
    header = f"samples = 2\nlines = 2\nbands = {len(X)}\ndata type = 12\ninterleave = bip\n"
    (folder / "cube.hdr").write_text(f"ENVI\n{header}wavelength = {{{','.join(map(str, X))}}}\n")
    add(folder / "cube.hdr", label="잣")
    exemplar.save_to_case(lab, "1", exemplar.identify(lab, "spectra", folder / "cube.hdr"))


def add_scans(lab, folder):
    exif = Image.Exif()
    exif.update({ExifTags.Base.XResolution: 600, ExifTags.Base.YResolution: 600, ExifTags.Base.ResolutionUnit: 2})
    for label, tags in {"sound": {}, "doubtful": {"exif": exif}}.items():
        rows, columns = np.mgrid[:200, :200] + RANDOM.uniform(0, 9)
        levels = 200 + 8 * np.sin(rows / 2) + 8 * np.sin(columns / 3) + RANDOM.normal(0, 2, rows.shape)
        Image.fromarray(levels.astype(np.uint8)).save(folder / f"{label}.jpg", dpi=(300, 300), **tags)
        exemplar.add(lab, "scans", folder / f"{label}.jpg", kind="paper", columns={"label": label})


def add_pages(lab, folder):
    """A thumbnail, and then pages that are 400 and 500 pixels wide."""
    with tifffile.TiffWriter(folder / "pages.tif") as writer:
        for width in (300, 400, 500):
            image, along = Image.new("L", (width, 160), 255), np.linspace(0.1, 0.9, 99)
            ImageDraw.Draw(image).line(list(zip(width * along, 80 + 40 * np.sin(30 * along), strict=True)), 0, 3)
            writer.write(np.array(image), subfiletype=int(width == 300), compression="zlib")
    exemplar.add(lab, "pages", folder / "pages.tif", kind="signature", columns={"label": "A"})


def main():
    with tempfile.TemporaryDirectory() as folder:
        lab = exemplar.Lab(home := Path(folder, "home"))
        for add in (add_spectra, add_scans, add_pages):
            add(lab, Path(folder))
        with zipfile.ZipFile(Path(__file__).with_name("misread.zip"), "w", zipfile.ZIP_LZMA) as kept:
            for path in sorted(home.rglob("*")):
                if path.is_file() and path.relative_to(home).parts[0] != "models":
                    kept.write(path, path.relative_to(home))


if __name__ == "__main__":
    main()
