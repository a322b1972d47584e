"""Reduced-order models: read a video, compress it with POD, and forecast it."""

from scimlab.rom.clip import ClipForecast, forecast_clip, relative_error, split_points, survey_clip
from scimlab.rom.committee import Committee
from scimlab.rom.dmd import DMD
from scimlab.rom.motion import Motion, find_motion
from scimlab.rom.pod import POD
from scimlab.rom.video import Video, read_video

__all__ = [
    "DMD",
    "POD",
    "ClipForecast",
    "Committee",
    "Motion",
    "Video",
    "find_motion",
    "forecast_clip",
    "read_video",
    "relative_error",
    "split_points",
    "survey_clip",
]
