"""Keep warnings out of a test cell's stderr, where nbgrader would read them as a failure."""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Iterator

KEPT_BYTES = 2_000


@contextlib.contextmanager
def captured_stderr() -> Iterator[io.StringIO]:
    """Capture Python's and native code's stderr. Its end is in the yielded buffer afterwards."""
    tail = io.StringIO()
    stream = sys.stderr
    stream.flush()
    with tempfile.TemporaryFile(buffering=0) as file:

        def write(text: str) -> int:
            file.write(text.encode(errors="replace"))
            return len(text)

        original = os.dup(2)
        os.dup2(file.fileno(), 2)
        # Log handlers keep the stream they started with, so replacing sys.stderr misses them.
        outer = vars(stream).get("write")
        vars(stream)["write"] = write
        try:
            yield tail
        finally:
            if outer:
                vars(stream)["write"] = outer
            else:
                del vars(stream)["write"]
            os.dup2(original, 2)
            os.close(original)
            file.seek(max(0, file.tell() - KEPT_BYTES))
            tail.write(file.read().decode(errors="replace"))
