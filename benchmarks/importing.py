"""Time and peak memory of `exemplar add`, for simulated sensor tables of 20,000 and 200,000 rows. Linux only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from inputs import write_readings


def main() -> None:
    with TemporaryDirectory() as name:
        for lots in (1000, 10_000):
            table, environment = Path(name, f"{lots}.csv"), os.environ | {"EXEMPLAR_HOME": f"{name}/home{lots}"}
            # A child's peak counts its parent's memory at the fork, so the table is written in a process of its own.
            subprocess.run([sys.executable, __file__, table, str(lots)], check=True)
            command = [sys.executable, "-m", "exemplar"]
            subprocess.run([*command, "list"], env=environment, check=True, stdout=subprocess.DEVNULL)
            start = time.perf_counter()
            process = subprocess.Popen([*command, "add", "lots", table, "--kind", "paper"], env=environment)
            usage = os.wait4(process.pid, 0)[2]
            cost = f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB"
            print(f"{20 * lots:,} rows: {time.perf_counter() - start:.1f} s, {cost}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_readings(Path(sys.argv[1]), int(sys.argv[2]), 20, seed=0)
    else:
        main()
