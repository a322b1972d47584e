"""One look for every figure, in colours that colour-blind readers can tell apart."""

import io
from typing import Any

from matplotlib.figure import Figure

# The palette of Okabe and Ito, "Color Universal Design" (2008).
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
CYCLE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, BLACK)


class Picture(Figure):
    """A figure that shows itself as a cell's last line and leaves pyplot's state alone."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure) -> bytes:
    """Return a figure as a PNG file, with no label cut off."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", bbox_inches="tight")
    return buffer.getvalue()


def panels(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (6.4, 3.6), **options: Any
) -> tuple[Picture, Any]:
    """Return a figure of ``size`` inches and its axes; ``options`` go to ``Figure.subplots``."""
    figure = Picture(figsize=size, dpi=90, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for panel in figure.axes:
        panel.set_prop_cycle(color=CYCLE)
        if panel.name == "rectilinear":
            panel.spines[["top", "right"]].set_visible(False)
    return figure, axes
