"""Sliders that redraw a figure, with a still picture for readers who have no kernel."""

from collections.abc import Callable
from typing import Any

from scimlab.plots.style import Picture


class Sliders:
    """Shows ``draw(**values)`` under one slider for each keyword ``name=(start, low, high, step)``.

    Make it the last line of a cell that is tagged ``illustration``.
    """

    def __init__(self, draw: Callable[..., Picture], **ranges: tuple[float, ...]) -> None:
        import ipywidgets

        self.draw = draw
        self.sliders = {
            name: (ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider)(
                start,
                min=low,
                max=high,
                step=step,
                description=name.replace("_", " "),
                continuous_update=False,
            )
            for name, (start, low, high, step) in ranges.items()
        }
        self.image = ipywidgets.Image(format="png", layout={"align_self": "flex-start"})
        controls = ipywidgets.HBox(
            list(self.sliders.values()), layout={"flex_flow": "row wrap", "max_width": "640px"}
        )
        self.box = ipywidgets.VBox([controls, self.image])
        for slider in self.sliders.values():
            slider.observe(self._redraw, names="value")
        self._redraw()

    def _redraw(self, change: object = None) -> None:
        values = {name: slider.value for name, slider in self.sliders.items()}
        self.image.value = self.draw(**values)._repr_png_()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"image/png": bytes(self.image.value), "text/plain": "<A figure with sliders>"}
        return self.box._repr_mimebundle_(**options) | still
