import struct

import numpy as np
import pytest

from scimlab.rom import read_video, video

FORMATS = [("a.mp4", "mp4v"), ("a.MOV", "mp4v"), ("a.avi", "MJPG"), ("a.webm", "VP80")]


@pytest.fixture
def frames(film):
    return film((np.linspace(10, 50, 30), 12), shape=(48, 64))


def test_frames_are_block_means_of_the_cropped_luma(save):
    colour = np.random.default_rng(0).integers(0, 256, (3, 48, 64, 3), dtype=np.uint8)
    clip = read_video(save(colour), crop=(8, 20, 4, 44), long_side=10)
    luma = colour[:, 4:44, 8:20] @ [0.114, 0.587, 0.299] / 255
    # Two roundings to a whole grey level.
    assert clip.frames == pytest.approx(luma.reshape(3, 10, 4, 3, 4).mean((2, 4)), abs=1 / 255)
    assert (clip.fps, clip.crop) == (25, (8, 20, 4, 44))


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_formats_under_awkward_names(save, frames, name, codec, monkeypatch):
    path = save(frames, name, codec)
    path = path.rename(path.with_name(f"mon ressort é 弹簧 100%d {name}"))
    monkeypatch.chdir(path.parent)
    assert np.abs(read_video(path.name).frames - frames / 255).mean() < 0.02  # lossy codecs


@pytest.mark.parametrize(
    ("matrix", "turns"), [((0, 1, -1, 0), -1), ((-1, 0, 0, -1), 2), ((0, -1, 1, 0), 1)]
)
def test_rotated_clip_is_upright_before_it_is_cropped(save, frames, matrix, turns):
    path = save(frames, "a.mp4", "mp4v")
    stored = read_video(path).frames
    content = bytearray(path.read_bytes())
    at = content.rindex(b"tkhd") + 44  # the track's display matrix, in 16.16 fixed point
    a, b, c, d = (entry << 16 for entry in matrix)
    content[at : at + 20] = struct.pack(">5i", a, b, 0, c, d)
    path.write_bytes(content)
    upright = np.rot90(stored, turns, axes=(1, 2))
    np.testing.assert_array_equal(
        read_video(path, crop=(2, 46, 5, 47)).frames, upright[:, 5:47, 2:46]
    )


@pytest.mark.parametrize("claimed", [0, 11, 900])
def test_wrong_frame_count_is_ignored(save, frames, claimed):
    path = save(frames)
    content = bytearray(path.read_bytes())
    for at in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        content[at : at + 4] = struct.pack("<I", claimed)
    path.write_bytes(content)
    assert len(read_video(path).frames) == 30


@pytest.mark.parametrize("kept", [0.3, 0.6, 0.99])
@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_truncated_file_is_named(save, frames, name, codec, kept):
    path = save(frames, name, codec)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="is truncated"):
        read_video(path)


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_a_camera_makers_trailer_is_no_truncation(save, frames, name, codec):
    path = save(frames, name, codec)
    path.write_bytes(path.read_bytes() + b"\xff\xee\xdd\xccSEFT and other private notes")
    assert len(read_video(path).frames) == 30


def test_unusable_files_name_the_cause(save, frames, film, tmp_path):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        read_video(tmp_path / "nothing.mp4")
    with pytest.raises(FileNotFoundError, match="is a folder"):
        read_video(tmp_path)
    for content, cause in [(b"", "is empty"), (b"<html>Sign in</html>", "not a video")]:
        (tmp_path / "a.mp4").write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            read_video(tmp_path / "a.mp4")
    with pytest.raises(ValueError, match="only one frame"):
        read_video(save(frames[:1]))
    with pytest.raises(ValueError, match="motionless"):
        read_video(save(film((np.full(30, 20), 12)), "b.mp4", "mp4v"))
    with pytest.raises(ValueError, match="nothing moves inside crop"):
        read_video(save(frames), crop=(0, 64, 30, 48), long_side=16)


def test_too_long_a_clip_is_refused(save, frames, monkeypatch):
    monkeypatch.setattr(video, "MAX_FRAMES", 29)
    with pytest.raises(ValueError, match="more than 29 frames"):
        read_video(save(frames))


@pytest.mark.parametrize(
    "crop", [(0, 48, 0, 64), (9, 9, 0, 5), (-1, 5, 0, 5), (0, 5, 0), (0.5, 9, 0, 9), "auto"]
)
def test_bad_crop_states_the_pictures_size(save, frames, crop):
    with pytest.raises(ValueError, match=r"crop must .* x1 <= 64 .* y1 <= 48"):
        read_video(save(frames), crop=crop)
