import numpy as np
import pytest

from parkour_addon.core.animation import curve_fitting
from parkour_addon.core.animation.curve_fitting import Fit, extremes


def fitted(values, is_curved, allowance=0.01):
    fit = Fit(np.arange(len(values), dtype=float), values, np.ones(1), allowance, is_curved)
    fit.begin(np.array([], np.intp))
    return fit


@pytest.mark.parametrize("is_curved", [False, True])
def test_ten_times_the_length_is_ten_times_the_work(monkeypatch, is_curved):
    """A steady run is Douglas and Peucker's worst case: each split takes off one stride."""
    runs, visited = curve_fitting.runs, []

    def counted(first, counts):
        visited[-1] += counts.sum()
        return runs(first, counts)

    monkeypatch.setattr(curve_fitting, "runs", counted)
    for minutes in (1, 10):
        visited.append(0)
        swing = np.sin(np.arange(minutes * 1440) * np.pi / 8)[:, None]
        fit = fitted(swing, is_curved)
        assert np.abs(fit.values - swing).max() <= 0.01
    assert visited[0] > 1440
    assert visited[1] <= 11 * visited[0]


def test_a_long_straight_line_needs_only_its_ends():
    assert fitted(np.linspace(0, 9, 5000)[:, None], is_curved=False).keys.sum() == 2


def test_a_cut_is_followed_without_overshoot_between_the_samples():
    values = np.repeat([0.0, 50.0], 20)[:, None]
    fit = fitted(values, is_curved=True)
    assert fit.keys[19] and fit.keys[20]
    assert not np.any(fit.slopes())


def test_extremes_leave_out_small_wobbles_and_the_ends():
    values = np.array([0, 1, 5, 4.8, 5.2, 3, 0, 0.2, -1, 2, 6])
    assert extremes(values, 1.0).tolist() == [4, 8]
