"""A file past each limit is refused quickly, under a cap on memory and time."""

import struct
import zipfile
import zlib
from pathlib import Path

import pypdfium2
from harness import EXEMPLAR, Order, attempt, heading, row, run

CAPS = ["prlimit", f"--data={2 * 10**9}", "timeout", "30"]


def _sparse(path: Path, start: bytes, size: int) -> Path:
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path


def _png(width: int, height: int) -> bytes:
    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(1000))) + chunk(b"IEND")


def main(order: Order) -> None:
    folder = order.folder
    (folder / "rows.csv").write_text("step_1,angle_1\n" + "1.5,10\n" * 2_100_000)
    (folder / "cells.csv").write_text("step_1,angle_1\n" + "1.5,10\n" * 4000 + "," * 50_000)
    (folder / "pixels.png").write_bytes(_png(40_000, 40_000))
    document = pypdfium2.PdfDocument.new()
    for _ in range(2100):
        document.new_page(595, 842)
    document.save(folder / "pages.pdf")
    with zipfile.ZipFile(folder / "swollen.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(_sparse(folder / "zeros", b"", 10**9), "a.csv")
    (folder / "swollen.xlsx").write_bytes((folder / "swollen.zip").read_bytes())
    with zipfile.ZipFile(folder / "many.zip", "w") as archive:
        for number in range(200_001):
            archive.writestr(str(number), "")
    cases = {
        "a table of 600 MB": _sparse(folder / "large.csv", b"step_1,angle_1\n", 600_000_000),
        "2,100,000 rows": folder / "rows.csv",
        "200 million cells": folder / "cells.csv",
        "a workbook that unpacks to 1 GB": folder / "swollen.xlsx",
        "an image file of 5 GB": _sparse(folder / "large.png", _png(10, 10), 5 * 10**9),
        "1,600 million pixels": folder / "pixels.png",
        "2,100 pages": folder / "pages.pdf",
        "a ZIP that swells a thousandfold": folder / "swollen.zip",
        "a ZIP of 200,001 files": folder / "many.zip",
    }
    run(folder / "limits", *EXEMPLAR, "list")  # makes the home
    heading("File", "Refused in", "Message")
    for name, path in cases.items():
        with attempt(name):
            cost, printed = run(folder / "limits", *CAPS, *EXEMPLAR, "inspect", path, "--kind", "paper", statuses=(2,))
            row(name, cost, printed.strip().split(": ", 2)[-1])
