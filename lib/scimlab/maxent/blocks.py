"""Work through many points a block at a time, so that the work space stays bounded."""

from collections.abc import Callable

import numpy as np

# Numbers in one array of a block. The first size fits a processor's cache. The second is large
# enough that the few points which need many Newton steps can take them together.
CACHE = 2**15
BLOCK = 2**20
MOST_POINTS = 2**12


def slices(count: int, cost: int, budget: int = CACHE) -> list[slice]:
    """Cut ``count`` points, of ``cost`` numbers each, into runs of about ``budget`` numbers."""
    size = min(max(budget // cost, 1), MOST_POINTS)
    return [slice(start, start + size) for start in range(0, count, size)]


def in_blocks(
    function: Callable[[np.ndarray], np.ndarray],
    points: np.ndarray,
    cost: int,
    shape: tuple[int, ...],
) -> np.ndarray:
    """Apply ``function``, which needs ``cost`` numbers a point and gives ``shape``, in blocks."""
    blocks = slices(len(points), cost, BLOCK)
    if len(blocks) == 1:
        return function(points)
    result = np.empty((len(points), *shape))
    for block in blocks:
        result[block] = function(points[block])
    return result
