"""What the benchmarks share: a stopwatch, and one way to print a ratio."""

import time


def timed(job, repeats=1):
    """Return the best wall time of `job()` in seconds, and its last result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        best = min(best, time.perf_counter() - start)
    return best, result


def report(label, ours, peer, target=None):
    """Print our time, the peer's, and how many times faster we are."""
    goal = f" (target {target}x)" if target else ""
    print(f"{label}: {ours:.3g} s against {peer:.3g} s, {peer / ours:.1f}x{goal}", flush=True)
