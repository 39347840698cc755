import numpy as np
import safetensors.numpy

from exemplar.store.features import pack, unpack


def test_features_are_safetensors_and_come_back_as_they_were():
    rng = np.random.default_rng(0)
    readings = [
        {"y": rng.random((2, size)).T, "mask": rng.random(3) > 0.5, "a": rng.random(size).astype("f2"), **more}
        for size, more in [(4, {}), (4, {}), (0, {}), (0, {}), (4, {"n": np.array(7)}), (4, {"n": np.array(8)})]
    ]
    packed = pack(readings)
    found = unpack([(str(index), each) for index, each in enumerate(packed)])
    for index, reading in enumerate(readings):
        assert packed[index] == safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in reading.items()})
        assert found[str(index)].keys() == reading.keys()
        for name, array in reading.items():
            np.testing.assert_array_equal(found[str(index)][name], array, strict=True)
