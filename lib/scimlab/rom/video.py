"""Read a video as a small array of grey frames."""

import contextlib
import numbers
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scimlab.rom.containers import declared_bytes
from scimlab.validation import whole_number

Crop = tuple[int, int, int, int]

MAX_FRAMES = 40_000  # eleven minutes at 60 frames a second
# Noise, flicker and compression give a still scene's pixels a deviation of up to 3 grey levels.
_STILL_DEVIATION = 4 / 255


@dataclass(frozen=True)
class Video:
    """The frames of a clip, and where they came from.

    Attributes
    ----------
    frames : (time, height, width) float32
        Brightness, from 0 (black) to 1 (white).
    fps : float
        Frames per second.
    crop : (x0, x1, y0, y1)
        The part of the upright picture that the frames show, in source pixels, half-open.
    """

    frames: np.ndarray
    fps: float
    crop: Crop


def read_video(path: str | os.PathLike, *, crop: Crop | None = None, long_side: int = 80) -> Video:
    """Read every frame of a clip: upright, grey, cropped, and reduced by area averaging.

    Frames are reduced one by one as they are decoded, so memory does not depend on the clip's
    resolution. The frame count in the header is ignored, because it is often wrong.

    Parameters
    ----------
    path : path
        Any file that OpenCV's FFmpeg decodes, such as mp4, mov, avi or webm.
    crop : (x0, x1, y0, y1), optional
        Columns ``x0:x1`` and rows ``y0:y1`` of the upright picture. All of it by default.
    long_side : int
        Pixels on the longer side of the result. A smaller crop is not enlarged.

    Raises
    ------
    FileNotFoundError
        If there is no such file.
    ValueError
        If the file is cut off, is no video, has one frame or over `MAX_FRAMES`, or shows no
        motion, or if ``crop`` does not lie in the picture.

    Examples
    --------
    >>> from scimlab import data
    >>> read_video(data.path("spring.mp4"), crop=(100, 140, 80, 280), long_side=50).frames.shape
    (1100, 50, 10)
    """
    long_side = whole_number("long_side", long_side)
    file = Path(path).expanduser()
    with _opened(file) as capture:
        fps = capture.get(cv2.CAP_PROP_FPS)
        decoded, picture = capture.read()
        if not decoded:
            raise ValueError(f"{file} has no frame that OpenCV can decode; save it as H.264 mp4")
        x0, x1, y0, y1 = box = _checked_crop(crop, *picture.shape[:2])
        scale = min(1.0, long_side / max(x1 - x0, y1 - y0))
        size = max(1, round((x1 - x0) * scale)), max(1, round((y1 - y0) * scale))
        reduced = []
        while decoded:
            grey = cv2.cvtColor(picture[y0:y1, x0:x1], cv2.COLOR_BGR2GRAY)
            reduced.append(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
            if len(reduced) > MAX_FRAMES:
                raise ValueError(f"{file} has more than {MAX_FRAMES} frames; trim the clip")
            decoded, picture = capture.read(picture)
    if len(reduced) == 1:
        raise ValueError(f"{file} has only one frame: it is a picture, not a video")
    frames = np.stack(reduced, dtype=np.float32)
    frames /= 255
    if is_still(frames):
        where = "" if crop is None else f" inside crop {box}"
        raise ValueError(f"{file} is motionless: nothing moves{where} in its {len(frames)} frames")
    return Video(frames, fps, box)


def is_still(frames: np.ndarray) -> bool:
    """Return whether ``(time, h, w)`` frames in [0, 1] differ by no more than noise would."""
    return all(row.std(axis=0).max() < _STILL_DEVIATION for row in frames.swapaxes(0, 1))


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[cv2.VideoCapture]:
    if not file.is_file():
        cause = "is a folder" if file.is_dir() else "does not exist"
        raise FileNotFoundError(f"path must name a video file, but {file.absolute()} {cause}")
    size, declared = file.stat().st_size, declared_bytes(file)
    if size == 0:
        raise ValueError(f"{file} is empty (0 bytes); copy it again")
    if size < declared:
        raise ValueError(
            f"{file} is truncated: it has {size} bytes of at least {declared}; copy it again"
        )
    # FFmpeg would read the start of a relative name such as "take:2.mp4" as a protocol.
    capture = cv2.VideoCapture(str(file.absolute()), cv2.CAP_FFMPEG)
    try:
        if not capture.isOpened():
            raise ValueError(
                f"{file} is not a video that OpenCV can open: it is another kind of file, "
                "or truncated before its index was written"
            )
        # Phones store portrait clips on their side, and OpenCV 4.11 leaves them so by default.
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        yield capture
    finally:
        capture.release()


def _checked_crop(crop: Crop | None, height: int, width: int) -> Crop:
    if crop is None:
        return 0, width, 0, height
    if np.shape(crop) == (4,) and all(isinstance(edge, numbers.Integral) for edge in crop):
        x0, x1, y0, y1 = map(int, crop)
        if 0 <= x0 < x1 <= width and 0 <= y0 < y1 <= height:
            return x0, x1, y0, y1
    raise ValueError(
        f"crop must be whole numbers (x0, x1, y0, y1) with 0 <= x0 < x1 <= {width} and "
        f"0 <= y0 < y1 <= {height}, got {crop!r}"
    )
