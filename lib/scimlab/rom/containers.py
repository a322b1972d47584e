"""How long a video file says it is, in bytes.

A decoder just stops at the end of a cut-off file, and the frame count in the header cannot tell
that from a sound one: a clip trimmed on a phone announces frames that it will never show. The
lengths of the container's outermost blocks can.
"""

from pathlib import Path
from typing import BinaryIO

_MP4_STARTS = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
_MP4_BOXES = (*_MP4_STARTS, b"moof", b"skip", b"uuid", b"sidx", b"meta")
_MATROSKA_HEADER, _MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"


def declared_bytes(path: Path) -> int:
    """Return where the last outer block of an MP4, MOV, AVI, WebM or MKV file claims to end.

    The result is 0 for other formats. A recorder that could not go back to fill in a length
    leaves a placeholder, which claims nothing.
    """
    with path.open("rb") as file:
        start = file.read(8)
        if start[4:] in _MP4_STARTS:
            block_length = _mp4_box
        elif start[:4] == b"RIFF":
            block_length = _riff_chunk
        elif start[:4] == _MATROSKA_HEADER:
            block_length = _matroska_element
        else:
            return 0
        size, end = path.stat().st_size, 0
        while end < size:
            file.seek(end)
            length = block_length(file)
            if length == 0:
                break
            end += length
        return end


def _mp4_box(file: BinaryIO) -> int:
    # ISO/IEC 14496-12, 4.2: a length of 1 means that 64 bits follow, and 0 "to the end".
    length = int.from_bytes(file.read(4), "big")
    if file.read(4) not in _MP4_BOXES:
        return 0
    return int.from_bytes(file.read(8), "big") if length == 1 else length


def _riff_chunk(file: BinaryIO) -> int:
    name, length = file.read(4), int.from_bytes(file.read(4), "little")
    return 8 + length if name == b"RIFF" and length != 0xFFFFFFFF else 0


def _matroska_element(file: BinaryIO) -> int:
    # RFC 8794, 4 and 6.2: the first set bit gives the length's width, and all ones mean "unknown".
    name, field = file.read(4), file.read(8)
    if name not in (_MATROSKA_HEADER, _MATROSKA_SEGMENT) or not field:
        return 0
    width = 9 - field[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(field[:width], "big") & unknown
    return 0 if length == unknown else 4 + width + length
