"""POD against numpy.linalg.svd, DMD against PyDMD, and the video reader's time and memory.

Arguments pick the parts: pod, dmd, reader, memory (Linux), or the path of a clip to forecast.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pydmd
from timing import report, timed

from scimlab import data
from scimlab.rom import DMD, POD, forecast_clip, read_video

CLIP = data.path("spring.mp4")


def full_svd(frames):
    matrix = frames.reshape(len(frames), -1).astype(float)
    return np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)


def pod():
    course = forecast_clip(CLIP).frames
    noise = np.random.default_rng(0).normal(0, 0.005, (10 * len(course), *course.shape[1:]))
    for label, frames in [
        ("the course's training matrix", course[:660]),
        ("the course's whole matrix", course),
        ("ten times the pixels", read_video(CLIP, long_side=208).frames),
        ("ten times the frames", np.tile(course, (10, 1, 1)) + noise),
    ]:
        repeats = 3 if frames.size < 5e6 else 1
        ours, fitted = timed(partial(POD().fit, frames), repeats)
        peer, svd = timed(partial(full_svd, frames), repeats)
        report(f"POD, {label} ({len(frames)} x {frames[0].size})", ours, peer, target=2)
        modes = fitted.modes_.reshape(len(fitted.modes_), -1)
        truth = svd.Vh[: len(modes)]
        gap = np.abs(modes - truth * np.sign(np.sum(modes * truth, axis=1))[:, None]).max()
        print(f"  {len(modes)} modes, which differ by at most {gap:.1e}")


def dmd():
    warnings.simplefilter("ignore")
    series = forecast_clip(CLIP).reduced.series[:, :11]
    for label, rows in [("660 steps", series[:660]), ("6600 steps", np.vstack([series] * 6))]:
        ours, fitted = timed(partial(DMD(40, rank=100).fit, rows), 3)
        peer, other = timed(partial(pydmd.HankelDMD(svd_rank=100, d=40).fit, rows.T), 3)
        report(f"DMD with 40 delays, {label}", ours, peer)
        gap = np.abs(fitted.eigenvalues_[:, None] - other.eigs).min(axis=1).max()
        print(f"  eigenvalues differ by at most {gap:.1e}")


def plain_loop(path):
    capture, frames = cv2.VideoCapture(str(path)), []
    while (picture := capture.read()[1]) is not None:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        frames.append(cv2.resize(grey, (80, 45), interpolation=cv2.INTER_AREA))
    return np.array(frames) / 255


def write_1080p(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, (1920, 1080))
    wall = np.full((1080, 1920, 3), 200, np.uint8)
    for k in range(frames):
        across = round(960 + 700 * np.exp(-k / 9000) * np.cos(k / 7.1))
        writer.write(cv2.circle(wall.copy(), (across, 700), 90, (40, 40, 40), -1))
    writer.release()
    return path


def reader():
    with tempfile.TemporaryDirectory() as folder:
        short = write_1080p(Path(folder, "short.mp4"), 300)
        ours, peer = (timed(partial(read, short), 3)[0] for read in (read_video, plain_loop))
        report("Reading 10 s of 1080p, against a plain OpenCV loop", ours, peer)


def memory():
    with tempfile.TemporaryDirectory() as folder:
        long = write_1080p(Path(folder, "long.mp4"), 9000)
        for function in ("read_video", "forecast_clip"):
            code = (
                f"import resource, sys, scimlab.rom as rom; rom.{function}(sys.argv[1]);"
                "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
            )
            peak = subprocess.check_output([sys.executable, "-c", code, long])
            print(f"{function}, five minutes of 1080p: peak memory {int(peak) / 1024:.0f} MB")


def clip(path):
    took, result = timed(partial(forecast_clip, path))
    print(f"{Path(path).name}: error {result.validation_error:.3f} in {took:.1f} s, {result.crop}")


if __name__ == "__main__":
    parts = {"pod": pod, "dmd": dmd, "reader": reader, "memory": memory}
    for name in sys.argv[1:] or [*parts, CLIP]:
        parts.get(name, partial(clip, name))()
