"""From a video file to a forecast of it, and how to score one."""

import math
import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scimlab.rom.committee import Committee
from scimlab.rom.motion import MIN_FRAMES, Motion, find_motion
from scimlab.rom.pod import POD
from scimlab.rom.video import Crop, Video, is_still, read_video
from scimlab.validation import finite_array, whole_number

_ENERGY, _MAX_MODES = 0.98, 24
_MAX_SNAPSHOTS = 1200  # more add time and memory to the basis, and no accuracy


def split_points(count: int) -> tuple[int, int]:
    """Return where training and validation end, for a 60/20/20 split of ``count`` frames in time.

    >>> split_points(1113)
    (667, 890)
    """
    count = whole_number("count", count, minimum=3)
    return count * 3 // 5, count * 4 // 5


def relative_error(forecast: ArrayLike, truth: ArrayLike, still: ArrayLike) -> float:
    """Return the mean squared error of ``forecast`` over that of always showing ``still``.

    ``forecast`` and ``truth`` are ``(time, ...)``, and ``still`` is one frame, usually the mean
    training frame. Above 1 is worse than no forecast at all, and one that blew up scores infinity.

    >>> relative_error([[1.0], [2.0]], [[1.0], [3.0]], [2.0])
    0.5
    """
    truth = finite_array("truth", truth)
    forecast, still = np.asarray(forecast, float), finite_array("still", still, truth.shape[1:])
    if forecast.shape != truth.shape:
        raise ValueError(f"forecast must have shape {truth.shape}, got {forecast.shape}")
    with np.errstate(all="ignore"):
        error = np.mean((forecast - truth) ** 2) / np.mean((still - truth) ** 2)
    return math.inf if np.isnan(error) else float(error)


def survey_clip(path: str | os.PathLike) -> tuple[Video, Motion]:
    """Read the whole picture of a clip, and find what oscillates in its training frames."""
    video = read_video(path)
    return video, find_motion(_training_frames(video, path), video.crop, min_side=64)


@dataclass(frozen=True)
class ClipForecast:
    """What `forecast_clip` made of a clip.

    Attributes
    ----------
    frames : (time, h, w)
        The clip as it was read, in [0, 1].
    train_end, validation_end : int
    validation : (validation_end - train_end, h, w)
        The free-running forecast of ``frames[train_end:validation_end]``.
    crop : (x0, x1, y0, y1)
    period : float
        In frames.
    fps : float
    pod : POD
    model : Committee
        It forecasts the coefficients of ``pod``.
    """

    frames: np.ndarray
    train_end: int
    validation_end: int
    validation: np.ndarray
    crop: Crop
    period: float
    fps: float
    pod: POD
    model: Committee

    @property
    def validation_error(self) -> float:
        """The `relative_error` of ``validation``, against the mean training frame."""
        still = self.frames[: self.train_end].mean(axis=0, dtype=float)
        truth = self.frames[self.train_end : self.validation_end]
        return relative_error(self.validation, truth, still)


def forecast_clip(
    path: str | os.PathLike, *, crop: Crop | None = None, seed: int = 0
) -> ClipForecast:
    """Learn from the first 60 % of a clip, and forecast the next 20 % running free.

    The crop, the period, the modes and the model all come from the training frames alone.

    Parameters
    ----------
    path : path
        A clip from a fixed camera, best with five or more oscillations. See `read_video`.
    crop : (x0, x1, y0, y1), optional
        Half-open, in upright source pixels. By default, a box around whatever oscillates.
    seed : int
        Draws the examples to learn from if there are more than 1200; otherwise nothing is random.

    Examples
    --------
    >>> from scimlab import data
    >>> result = forecast_clip(data.path("spring.mp4"))
    >>> round(result.period), result.validation_error < 0.25
    (37, True)
    """
    video = read_video(path, crop=survey_clip(path)[1].crop if crop is None else crop)
    training = _training_frames(video, path)
    train_end, validation_end = split_points(len(video.frames))
    period = find_motion(training).period

    snapshots = training
    if train_end > _MAX_SNAPSHOTS:
        snapshots = np.random.default_rng(seed).choice(training, _MAX_SNAPSHOTS, replace=False)
    pod = POD(energy=_ENERGY, max_modes=_MAX_MODES).fit(snapshots)
    series = pod.transform(training)
    model = Committee(period, seed=seed).fit(series)
    forecast = pod.inverse_transform(model.forecast(series, validation_end - train_end)).clip(0, 1)
    return ClipForecast(
        video.frames, train_end, validation_end, forecast, video.crop, period, video.fps, pod, model
    )


def _training_frames(video: Video, path: str | os.PathLike) -> np.ndarray:
    count, needed = len(video.frames), math.ceil(MIN_FRAMES * 5 / 3)
    if count < needed:
        raise ValueError(f"{path} is too short: it has {count} frames, and {needed} are needed")
    training = video.frames[: split_points(count)[0]]
    if is_still(training):
        raise ValueError(f"{path} is motionless in its first {len(training)} frames; trim them off")
    return training
