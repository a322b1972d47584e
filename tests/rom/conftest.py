import cv2
import numpy as np
import pytest


@pytest.fixture
def save(tmp_path):
    """Write uint8 frames, grey or BGR, as a video file and return its path."""

    def save(frames, name="clip.avi", codec="FFV1"):
        height, width = frames[0].shape[:2]
        path = tmp_path / name
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (width, height))
        for frame in frames:
            writer.write(frame if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
        writer.release()
        return path

    return save


@pytest.fixture
def film():
    """Draw dark discs, each at (x, y) arrays over time, on a noisy wall."""

    def film(*paths, shape=(96, 128), radius=6):
        y, x = np.mgrid[: shape[0], : shape[1]]
        frames = np.random.default_rng(0).normal(200, 1.5, (len(paths[0][0]), *shape))
        for across, down in paths:
            distance = np.hypot(x - across[:, None, None], y - np.reshape(down, (-1, 1, 1)))
            frames -= 120 * (radius - distance).clip(0, 1)
        return frames.clip(0, 255).astype(np.uint8)

    return film
