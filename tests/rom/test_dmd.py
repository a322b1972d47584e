import numpy as np
import pydmd
import pytest

from scimlab.rom import DMD

RATES = np.array([-0.01 + 0.3j, -0.03 + 0.8j, 0.002 + 1.9j])


def ringing(width, noise=0.0):
    random = np.random.default_rng(0)
    shapes = random.standard_normal((3, width)) + 1j * random.standard_normal((3, width))
    clean = (np.exp(np.arange(120)[:, None] * RATES) @ shapes).real
    return clean + noise * random.standard_normal(clean.shape)


@pytest.mark.parametrize(("width", "window"), [(9, 1), (1, 6), (2, 11)])
def test_recovers_a_linear_system(width, window):
    series = ringing(width)
    dmd = DMD(window).fit(series[:80])
    exact = np.exp(np.r_[RATES, RATES.conj()])
    assert np.sort_complex(dmd.eigenvalues_) == pytest.approx(np.sort_complex(exact), abs=1e-9)
    assert dmd.forecast(series[:80], 40) == pytest.approx(series[80:], abs=1e-8)


@pytest.mark.parametrize(("window", "rank"), [(1, 4), (1, 9), (5, 6), (5, 20)])
def test_agrees_with_pydmd_on_noisy_data(window, rank):
    series = ringing(9, noise=0.1)
    ours = DMD(window, rank=rank).fit(series)
    peer = pydmd.HankelDMD(svd_rank=rank, d=window).fit(series.T)
    matched = np.abs(ours.eigenvalues_[:, None] - peer.eigs).argmin(axis=1)
    assert ours.eigenvalues_ == pytest.approx(peer.eigs[matched], abs=1e-10)
    cosines = np.abs(np.sum(ours.modes_.reshape(rank, -1).conj() * peer.modes.T[matched], axis=1))
    assert cosines == pytest.approx(1)
    # PyDMD's states run on from the first; the newest row of each is the forecast.
    states = (peer.modes * peer.amplitudes) @ peer.eigs[:, None] ** np.arange(1, 51)
    assert ours.forecast(series[:window], 50) == pytest.approx(states[-9:].T.real, abs=1e-8)


def test_bad_input():
    with pytest.raises(ValueError, match="rank must be at most 6"):
        DMD(rank=7).fit(ringing(9))
    with pytest.raises(ValueError, match="at least 5 rows"):
        DMD(5).fit(ringing(2)).forecast(np.ones((4, 2)), 3)
    with pytest.raises(ValueError, match="zero throughout"):
        DMD().fit(np.zeros((9, 2)))
