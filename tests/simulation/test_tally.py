import numpy as np
import pytest
from scipy import stats

from rulespec.simulation.tally import PERCENTILES, Spread


def spread_of(*columns):
    spread = Spread()
    for column in columns:
        spread.add(np.asarray(column))
    return spread


def test_a_number_has_students_interval_percentiles_and_a_histogram():
    values = np.random.default_rng(0).integers(-40, 300, 57)
    figure = spread_of(values[:20], values[20:]).figure(is_chance=False)
    assert (figure.mean, figure.stderr) == pytest.approx((values.mean(), stats.sem(values)))
    assert (figure.low, figure.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert list(figure.percentiles.values()) == list(
        np.percentile(values, PERCENTILES, method="inverted_cdf")
    )
    assert all(count == np.sum((low <= values) & (values <= high)) for low, high, count in figure.histogram)
    assert sum(count for _, _, count in figure.histogram) == 57


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_a_chance_has_wilsons_interval(hits):
    figure = spread_of([1] * hits + [0] * (50 - hits)).figure(is_chance=True)
    wanted = stats.binomtest(hits, 50).proportion_ci(method="wilson")
    assert (figure.low, figure.high) == pytest.approx(wanted, abs=1e-6)


def test_memory_is_bounded_however_the_games_are_batched():
    values = np.random.default_rng(1).integers(0, 10**9, 60_000)
    whole, parts = spread_of(values), spread_of(*np.array_split(values, 7))
    assert len(whole.counts) <= 20_000
    assert whole.figure(False) == parts.figure(False)
    assert whole.figure(False).percentiles[50] == pytest.approx(np.median(values), rel=1e-3)


def test_too_few_games_and_huge_numbers():
    assert spread_of().figure(False).mean is None
    assert (spread_of([7]).figure(False).mean, spread_of([7]).figure(False).stderr) == (7, None)
    huge = spread_of(np.array([10**400, 0, 5], dtype=object)).figure(False)
    assert np.isfinite([huge.mean, huge.stderr, huge.low, huge.high]).all()
