"""Puts sliders above a figure."""

from collections.abc import Callable
from dataclasses import dataclass

from IPython.display import display

from coursekit.language import tr


@dataclass(frozen=True)
class Slider:
    label: str
    low: float
    high: float
    value: float
    step: float = 1  # a whole number makes a slider of whole numbers


def explore(render: Callable[..., dict[str, str]], **sliders: Slider) -> None:
    """Shows `render(**values)`, and again whenever a slider moves.

    The picture is an ordinary output and no widget, so it stays in a saved notebook and shows
    wherever widgets cannot run.
    """
    first = render(**{name: slider.value for name, slider in sliders.items()})
    try:
        import ipywidgets
    except ImportError:
        display(first, raw=True)
        return

    controls = {
        name: (ipywidgets.IntSlider if isinstance(slider.step, int) else ipywidgets.FloatSlider)(
            value=slider.value,
            min=slider.low,
            max=slider.high,
            step=slider.step,
            description=str(slider.label),
            # The kernel draws slower than a hand drags, and would fall ever further behind.
            continuous_update=False,
            style={"description_width": "14em"},
            layout={"width": "36em", "max_width": "95%"},
        )
        for name, slider in sliders.items()
    }
    box = ipywidgets.VBox(list(controls.values()))
    fallback = tr("(The sliders appear when you run this cell in JupyterLab.)")
    display({**box._repr_mimebundle_(), "text/plain": str(fallback)}, raw=True)
    picture = display(first, raw=True, display_id=True)

    def redraw(_change: object) -> None:
        values = {name: control.value for name, control in controls.items()}
        picture.update(render(**values), raw=True)

    for control in controls.values():
        control.observe(redraw, names="value")
