"""The usual picture of a wrong result: expected, yours, and where they differ."""

import numpy as np

from scimlab.plots.style import BLUE, RED, Picture, panels


def expected_and_yours(expected: np.ndarray, yours: np.ndarray) -> Picture:
    """Draw two arrays of one shape: vectors as curves, and matrices as images."""
    if np.iscomplexobj(expected):
        expected, yours = (np.stack([part.real, part.imag], -1) for part in (expected, yours))
    expected, yours = np.squeeze(expected) * 1.0, np.squeeze(yours) * 1.0
    if expected.ndim < 2:
        figure, axis = panels(size=(5.6, 2.4))
        few = expected.size <= 40
        axis.plot(expected, "o" if few else "-", color=BLUE, fillstyle="none", label="expected")
        axis.plot(yours, "x" if few else "--", color=RED, label="yours")
        axis.set(xlabel="index", ylabel="value")
        axis.locator_params(axis="x", integer=True)
        figure.legend(loc="outside right upper", frameon=False)
        return figure
    expected, yours = (part.reshape(len(part), -1) for part in (expected, yours))
    figure, axes = panels(1, 3, size=(7.4, 2.4), sharey=True)
    limits = {"vmin": min(expected.min(), yours.min()), "vmax": max(expected.max(), yours.max())}
    reach = np.abs(yours - expected).max()
    axes[0].imshow(expected, aspect="auto", **limits)
    figure.colorbar(axes[1].imshow(yours, aspect="auto", **limits))
    figure.colorbar(
        axes[2].imshow(yours - expected, aspect="auto", cmap="RdBu_r", vmin=-reach, vmax=reach)
    )
    for axis, title in zip(axes, ["expected", "yours", "yours − expected"], strict=True):
        axis.set(title=title, xlabel="column")
        axis.locator_params(integer=True)
    axes[0].set_ylabel("row")
    return figure
