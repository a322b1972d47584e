"""Turn what an answer returned into JSON, and back into data that has no behaviour of its own."""

import base64
import contextlib
import json
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_RECORD_BYTES = 8_000_000
MAX_ARRAY_ENTRIES = 250_000
MAX_TEXT = 2_000
MAX_DEPTH = 12
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}


@dataclass(frozen=True)
class Opaque:
    """Stands for something that is not plain data, or for an array too large to record."""

    kind: str
    shape: tuple[int, ...] | None = None


def dumps(value: object) -> str:
    """Return ``value`` as JSON. Tuples become lists, and tensors become arrays."""
    return json.dumps(_encode(value, MAX_DEPTH))


def loads(text: str) -> Any:
    """Undo ``dumps``. Raises ValueError for any text that ``dumps`` cannot have written."""
    if len(text) > MAX_RECORD_BYTES:
        raise ValueError(f"a record holds at most {MAX_RECORD_BYTES} bytes, got {len(text)}")
    try:
        return _decode(json.loads(text))
    except (KeyError, TypeError, RecursionError, OverflowError) as error:
        raise ValueError(f"not a record: {error!r}") from None


def _encode(value: Any, depth: int) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)[:MAX_TEXT]
    if isinstance(value, list | tuple | range | Mapping):
        if depth == 0 or len(value) > MAX_ARRAY_ENTRIES:
            return ["opaque", f"{type(value).__name__} too large to check", None]
        if isinstance(value, Mapping):
            return ["dict", [[str(key), _encode(item, depth - 1)] for key, item in value.items()]]
        return ["list", [_encode(item, depth - 1) for item in value]]
    # Whatever fails to convert, for whichever reason, is not a number.
    with contextlib.suppress(Exception):
        return _encode_numbers(value)
    return ["opaque", type(value).__name__, None]


def _encode_numbers(value: Any) -> Any:
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if not (hasattr(value, "__array__") or isinstance(value, complex)):
        return float(value)
    array = np.asarray(value)
    if array.size > MAX_ARRAY_ENTRIES:
        return ["opaque", "array too large to check", list(array.shape)]
    dtype = _DTYPES["f" if array.dtype.kind == "O" else array.dtype.kind]
    content = base64.b64encode(array.astype(dtype).tobytes()).decode()
    return ["array", dtype, list(array.shape), content]


def _decode(node: Any, depth: int = MAX_DEPTH) -> Any:
    match node:
        case None | bool() | int() | float() | str():
            return node
        case ["list", list(items)] if depth:
            return [_decode(item, depth - 1) for item in items]
        case ["dict", list(pairs)] if depth:
            return {str(key): _decode(item, depth - 1) for key, item in pairs}
        case ["opaque", str(kind), shape]:
            return Opaque(kind, None if shape is None else tuple(map(int, shape)))
        case ["array", dtype, list(shape), str(content)] if dtype in _DTYPES.values():
            array = np.frombuffer(base64.b64decode(content), dtype).reshape(shape)
            return array.copy() if shape else array.item()
    raise ValueError("not a record: an unknown kind of value")
