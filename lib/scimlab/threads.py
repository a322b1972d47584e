"""One BLAS thread, for code that makes many small matrix products.

NumPy and SciPy each bring a pool of threads that spin while they wait. Small products gain nothing
from them, and on a busy machine, or when calls alternate between the two, run several times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, in a ``with`` block or as the decorator ``@one_blas_thread()``."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
