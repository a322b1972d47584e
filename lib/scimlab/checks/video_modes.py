"""Checks for "Reduced-order models 1": reading a video and decomposing it."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scimlab.checks import (
    Answer,
    Case,
    Checklist,
    Mistake,
    Wrong,
    agrees,
    as_array,
    as_parts,
    calling,
    expect,
)
from scimlab.checks.video_cases import LIBRARY, small_frames, with_signs_of

check = Checklist()

_LUMA = np.array([0.114, 0.587, 0.299])  # blue, green, red


def _clip(case: Case) -> tuple[np.ndarray, tuple[int, int, int, int], int, int]:
    """Colour frames, a crop that lies inside them either way round, and a height and width."""
    rng = case.rng()
    frames = rng.integers(0, 256, (7 + case.number, 14, 16, 3), dtype=np.uint8)
    frames = frames.repeat(3, axis=1).repeat(3, axis=2)
    x0, y0 = int(rng.integers(0, 5)), int(rng.integers(6, 10))
    height, width = 7 + case.number % 2, 4 + case.number % 3
    return frames, (x0, x0 + 4 * width, y0, y0 + 4 * height), height, width


def _claimed_count(case: Case) -> int:
    return len(_clip(case)[0]) + (0, -3, 4)[case.number % 3]


def _probe_reader(answer: Answer, case: Case) -> Any:
    frames, *arguments = _clip(case)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "clip.avi")
        size = frames.shape[2], frames.shape[1]
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), 30, size)  # lossless
        for frame in frames:
            writer.write(frame)
        writer.release()
        content = bytearray(path.read_bytes())
        at = content.index(b"strh") + 40  # the stream header's dwLength
        content[at : at + 4] = _claimed_count(case).to_bytes(4, "little")
        path.write_bytes(content)
        return answer(str(path), *arguments)


def _reduced(
    frames: np.ndarray,
    crop: tuple[int, ...],
    height: int,
    width: int,
    luma: np.ndarray = _LUMA,
    interpolation: int = cv2.INTER_AREA,
) -> np.ndarray:
    x0, x1, y0, y1 = crop
    grey = frames[:, y0:y1, x0:x1] @ luma / 255
    return np.stack([cv2.resize(g, (width, height), interpolation=interpolation) for g in grey])


_READER_MISTAKES = [
    Mistake(
        "rgb",
        "Red and blue have changed places. OpenCV delivers colours as blue, green, red.",
        partial(_reduced, luma=_LUMA[::-1]),
    ),
    Mistake(
        "equal-colours",
        "You average the three colours equally. Use OpenCV's grey, which weights them as the eye "
        "does.",
        partial(_reduced, luma=np.ones(3) / 3),
    ),
    Mistake(
        "size-swapped",
        "Width and height have changed places. `cv2.resize` wants (width, height), although the "
        "array that it returns is (height, width).",
        lambda frames, crop, height, width: _reduced(frames, crop, width, height),
    ),
    Mistake(
        "crop-swapped",
        "You crop the wrong region. A picture's first index is its row, which is y.",
        lambda frames, crop, *size: _reduced(frames, crop[2:] + crop[:2], *size),
    ),
    Mistake(
        "not-averaged",
        "Each small pixel samples the picture, where it should average its whole area. Choose "
        "another `interpolation`.",
        partial(_reduced, interpolation=cv2.INTER_LINEAR),
    ),
]


def _judge_reader(got: Any, case: Case) -> None:
    arguments = _clip(case)
    frames = as_array(got, (None, None, None))
    count, claimed = len(arguments[0]), _claimed_count(case)
    if len(frames) == claimed != count:
        raise Wrong(
            "header-count",
            f"You return {claimed} frames, as the file's header claims, but it holds {count}. "
            "Headers are often wrong: read until a read fails.",
        )
    if frames.max(initial=0) > 2:
        raise Wrong("not-scaled", f"Your values reach {frames.max():.0f}. White should be 1.")
    # Rounding to whole grey levels, before and after averaging, is fine.
    truth = _reduced(*arguments)
    expect(frames, truth, mistakes=_READER_MISTAKES, arguments=arguments, atol=1.5 / 255)


check.add("rom-read", "read_grey", probe=_probe_reader, judge=_judge_reader, off_limits=LIBRARY)


def _columns(frames: np.ndarray) -> np.ndarray:
    return frames.reshape(len(frames), -1).T


check.compare(
    "rom-snapshots",
    "snapshot_matrix",
    inputs=lambda case: (small_frames(case),),
    truth=_columns,
    what="your matrix",
    mistakes=[
        Mistake(
            "rows",
            "Your frames are rows. This exercise wants one frame in each column.",
            lambda frames: _columns(frames).T,
        ),
        Mistake(
            "scrambled",
            "The shape is right, but each column mixes several frames. `reshape` never moves a "
            "number, it only cuts the same sequence in other places: flatten first, then turn.",
            lambda frames: frames.reshape(-1, len(frames)),
        ),
        Mistake(
            "column-order",
            "You read each frame down its columns. Read it along its rows, as `ravel` does.",
            lambda frames: _columns(frames.swapaxes(1, 2)),
        ),
    ],
)


def _matrix(case: Case) -> tuple[np.ndarray]:
    # Taller than wide in most cases, like a video. A square one shows V standing for Vᵀ.
    return (_columns(small_frames(case, (12, 35, 50)[case.number % 3], (5, 7))),)


def _judge_decomposition(got: Any, case: Case) -> None:
    (x,) = _matrix(case)
    rank, mean = min(x.shape), x.mean(axis=1)
    got_mean, u, a = as_parts(got, "mean", "U", "A")
    if agrees(got_mean, x.mean(axis=0)):
        raise Wrong("mean-axis", "You average each frame over its pixels. Average over time.")
    expect(got_mean, mean, what="your `mean`")
    if as_array(u, (None, None), "your `U`").shape == (len(x), len(x)) != (len(x), rank):
        raise Wrong(
            "full-svd",
            "Your `U` has a column for every pixel: this is the full SVD. For frames of 540x960 "
            "it would need 2000 GB. Ask for the economy form.",
        )
    u, a = as_array(u, (len(x), rank), "your `U`"), as_array(a, (rank, x.shape[1]), "your `A`")
    centred = x - mean[:, None]
    true_u, sigma, _ = np.linalg.svd(centred, full_matrices=False)
    # The last mode of a centred matrix is arbitrary, so only the leading ones are compared.
    if agrees(np.abs(u[:, 0]), np.abs(np.linalg.svd(x).U[:, 0]), atol=1e-4):
        raise Wrong("not-centred", "Your first mode is the background. Subtract the mean first.")
    if agrees(np.linalg.norm(u, axis=0)[:5], sigma[:5], rtol=1e-4):
        raise Wrong("sigma-in-modes", "Σ has gone into your `U`. The modes should have length 1.")
    expect(with_signs_of(true_u, u)[:, :5], true_u[:, :5], what="your `U`", atol=1e-4)
    if agrees(u @ a, centred, atol=1e-4):
        return
    if agrees(np.linalg.norm(a, axis=1)[:5], np.ones(5), rtol=1e-4):
        raise Wrong("no-sigma", "Each row of your `A` has length 1: that is Vᵀ, without Σ.")
    if a.shape[0] == a.shape[1]:
        vt = (a / sigma[:, None]).T
        if agrees(np.abs(vt[:5, :5]) * sigma[:5, None], np.abs(true_u.T @ centred)[:5, :5], 1e-3):
            raise Wrong("v-for-vt", "You use V for Vᵀ. NumPy's third result is Vᵀ already.")
    raise Wrong(
        "not-coefficients",
        "Your modes are right, but `U @ A` is not the centred matrix. Row j of `A` is row j of Vᵀ "
        "times σⱼ, and NumPy's third result is Vᵀ already.",
    )


check.add(
    "rom-decompose",
    "decompose",
    probe=calling(_matrix),
    judge=_judge_decomposition,
    off_limits=LIBRARY,
)


def _spectrum(case: Case) -> tuple[np.ndarray, float]:
    rng = case.rng()
    sigma = np.sort(rng.uniform(5, 9) * 0.85 ** (np.arange(25) + rng.random(25)))[::-1]
    return sigma, (0.95, 0.8, 0.99)[case.number % 3]


def _energy(sigma: np.ndarray, share: float, power: int = 2) -> tuple:
    cumulative = np.cumsum(sigma**power) / np.sum(sigma**power)
    return cumulative, np.argmax(cumulative >= share) + 1


def _judge_energy(got: Any, case: Case) -> None:
    sigma, share = _spectrum(case)
    cumulative, count = _energy(sigma, share)
    curve, _ = as_parts(got, "cumulative", "p")
    mistakes = [
        Mistake(
            "not-squared",
            "You add up the singular values themselves. A mode's energy is its σ squared.",
            lambda: _energy(sigma, share, power=1)[0],
        ),
        Mistake("per-cent", "Return shares that end at 1, not at 100.", lambda: 100 * cumulative),
        Mistake(
            "not-cumulative",
            "That is each mode's own share. Entry j should hold the first j + 1 together.",
            lambda: np.diff(cumulative, prepend=0),
        ),
    ]
    expect(curve, cumulative, mistakes=mistakes, what="your `cumulative`")
    mistakes = [
        Mistake(
            "index-for-count",
            "Your `p` is one too small. Index j belongs to the first j + 1 modes.",
            lambda: count - 1,
        ),
        Mistake(
            "fixed-share",
            f"Your `p` is for 95 %, but `share` was {share}.",
            lambda: _energy(sigma, 0.95)[1],
        ),
    ]
    expect(got[1], count, mistakes=mistakes, what="your `p`")


check.add("rom-energy", "energy", probe=calling(_spectrum), judge=_judge_energy)


def _factors(case: Case) -> tuple:
    frames = small_frames(case)
    x = _columns(frames)
    u, sigma, vt = np.linalg.svd(x - x.mean(axis=1, keepdims=True), full_matrices=False)
    return x.mean(axis=1), u, sigma[:, None] * vt, 2 + case.number, frames.shape[1:]


def _rebuilt(mean: np.ndarray, u: np.ndarray, a: np.ndarray, p: int, shape: tuple) -> np.ndarray:
    return (mean + (u[:, :p] @ a[:p]).T).reshape(-1, *shape)


check.compare(
    "rom-rebuild",
    "rebuild",
    inputs=_factors,
    truth=_rebuilt,
    what="your video",
    off_limits=LIBRARY,
    mistakes=[
        Mistake(
            "no-mean",
            "The background is missing. Add the mean frame back.",
            lambda mean, *rest: _rebuilt(0 * mean, *rest),
        ),
        Mistake(
            "all-modes",
            "You use every mode, which gives back the original. Keep the first `p`.",
            lambda mean, u, a, p, shape: _rebuilt(mean, u, a, len(a), shape),
        ),
        Mistake(
            "scrambled",
            "Each of your frames mixes several times. The matrix has a frame in each column, so "
            "transpose it before you reshape.",
            lambda *factors: _columns(_rebuilt(*factors)).reshape(-1, *factors[-1]),
        ),
        Mistake(
            "column-order",
            "Your frames are filled column by column. They were flattened row by row.",
            lambda mean, u, a, p, shape: _rebuilt(mean, u, a, p, shape[::-1]).swapaxes(1, 2),
        ),
    ],
)
