"""Score every task with the installed command, and fail where a figure has passed its recorded floor or ceiling.

python benchmarks/accuracy.py TASKS [NAME...]

TASKS is a folder of task folders, laid out by ../shared/tools/tasks.py. The bounds are in floors.toml.
"""

import argparse
import json
import subprocess
import sys
import tomllib
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
FLOORS = tomllib.loads(Path(__file__).with_name("floors.toml").read_text())


def faults(bounds: dict[str, dict[str, float]], figures: dict[str, float]) -> list[str]:
    low = [f"{name} {figures[name]} < {floor}" for name, floor in bounds["floor"].items() if figures[name] < floor]
    high = [f"{name} {figures[name]} > {most}" for name, most in bounds["ceiling"].items() if figures[name] > most]
    return low + high


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("names", nargs="*", default=list(FLOORS))
    given, failed = parser.parse_args(), False
    for name in given.names:
        task, _, together = name.partition(" together ")
        folder = next((each for each in (given.tasks / task, SHARED / "data" / "paper" / task) if each.is_dir()), None)
        if folder is None:
            print(f"{name}: FAILED, the task is not in {given.tasks}")
            failed = True
            continue
        command = [sys.executable, SHARED / "tools" / "score.py", folder, "--together", together or "1", "--json"]
        figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        print(f"{name}: {'  '.join(f'{figure} {value}' for figure, value in figures.items())}", flush=True)
        for fault in faults(FLOORS[name], figures):
            print(f"  FAILED: {fault}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
