import os

import pytest

from exemplar.errors import InputError
from exemplar.learning.cores import in_processes


def test_a_worker_starts_no_others():
    def own_and_inner():
        return {os.getpid(), *in_processes(os.getpid, [(), ()], 2)}

    assert [len(each) for each in in_processes(own_and_inner, [(), ()], 2)] == [1, 1]


def test_a_fault_comes_back_whole():
    def refuse(number):
        raise InputError("it is torn", "a.csv", f"row {number}")

    with pytest.raises(InputError) as caught:
        list(in_processes(refuse, [(3,), (3,)], 2))
    assert (caught.value.cause, caught.value.file, caught.value.place) == ("it is torn", "a.csv", "row 3")
