import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf_shrinkage

from exemplar.learning.discriminant import fit_discriminant, scatter


def planted(sources, each, features):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(sources), each)
    mixing = rng.normal(size=(features, features)) * rng.uniform(0, 1, (features, 1)) ** 4
    return 3 * rng.normal(size=(sources, features))[y] + rng.normal(size=(len(y), features)) @ mixing, y


@pytest.mark.parametrize("shape", [(4, 3, 40), (4, 60, 6), (12, 5, 3)])
def test_distances_are_mahalanobis_under_the_shrunken_covariance(shape):
    x, y = planted(*shape)
    means = np.array([x[y == source].mean(axis=0) for source in range(shape[0])])
    covariance = (x - means[y]).T @ (x - means[y]) / (len(x) - shape[0])
    inverse = np.linalg.inv(0.8 * covariance + 0.2 * np.trace(covariance) / shape[2] * np.eye(shape[2]))
    questioned = np.random.default_rng(1).normal(size=(5, shape[2]))
    offsets = questioned[:, None] - means

    model = fit_discriminant(x, y, shrinkage=0.2)

    whole = model.distances(questioned) + model.remainder(questioned)[:, None]
    assert whole == pytest.approx(np.einsum("nci,ij,ncj->nc", offsets, inverse, offsets))


def test_the_estimated_shrinkage_is_ledoit_and_wolfs():
    x, y = planted(2, 200, 30)
    spread = scatter(x, y)
    assert spread.shrinkage == pytest.approx(ledoit_wolf_shrinkage(x - spread.means[y]), rel=0.02)


def test_one_reading_a_source_gives_the_nearest_mean():
    x, y = planted(5, 1, 8)
    assert list(fit_discriminant(x, y).scores(x + 0.01).argmax(axis=1)) == list(y)


def test_a_source_without_readings_is_ruled_out():
    x, y = planted(2, 4, 8)
    scores = fit_discriminant(x[:4], y[:4], count=2).scores(x[4:])
    assert np.isfinite(scores[:, 0]).all()
    assert np.isneginf(scores[:, 1]).all()
