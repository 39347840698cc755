import os
import threading

import pytest

import exemplar
from exemplar.lab.references import StoredReferences

distributed = pytest.importorskip("distributed")


def test_an_import_on_a_cluster_survives_the_loss_of_a_worker(lab, toy, write, tmp_path):
    for number in range(200):
        write(f"coins/mint {number % 4}/{number}.coin", str(number))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, local_directory=tmp_path / "dask") as cluster:
        stopped = []

        def progress(fraction, text, point=None):
            if fraction > 0.3 and not stopped:
                stopped.append(threading.Timer(0.05, os.kill, (cluster.workers[0].pid, 9)))
                stopped[0].start()

        lab.cluster = cluster.scheduler_address
        assert exemplar.add(lab, "coins", tmp_path / "coins", kind="coin", progress=progress).added == 200
    lab.cluster = ""
    references = StoredReferences(lab, lab.collection("coins")).select()
    assert stopped
    assert all(each.item.endswith(f"/{each.features['mass'][0]:.0f}.coin") for each in references)
