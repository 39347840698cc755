import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "kills.py"


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark forks")
def test_a_kill_in_each_kind_of_work_loses_nothing_and_raises_no_alarm():
    done = subprocess.run([sys.executable, BENCHMARK, "--kills", "5", "--seed", "1"], capture_output=True, text=True)
    assert (done.returncode, "After each of 5 kills" in done.stdout) == (0, True), done.stderr
