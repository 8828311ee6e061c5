"""The look that all figures share, and how they reach the page."""

import base64
import html
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, ParamSpec

import matplotlib
from cycler import cycler
from IPython.display import display
from matplotlib.figure import Figure

from coursekit.language import current_language

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8A8A8A"
PALE = "#DDDDDD"
INK = "#222222"

# A colour means the same thing in every lesson.
ACCURACY, RECALL, PRECISION, F_MEASURE = GREY, BLUE, ORANGE, GREEN
MISS, FALSE_ALARM = RED, PURPLE

WIDTH = 7.0  # inches
CSS_DPI = 96
SHARPNESS = 1.5

P = ParamSpec("P")


def style() -> dict[Any, Any]:
    fonts = ["DejaVu Sans"]
    if current_language() == "ja":
        import matplotlib_fontja  # noqa: F401  (importing it registers the font)

        fonts.append("IPAexGothic")
    return {
        "font.family": fonts,
        "font.size": 10,
        "text.color": INK,
        "axes.titlesize": 11,
        "axes.titlelocation": "left",
        "axes.edgecolor": GREY,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
        "grid.color": PALE,
        "legend.frameon": False,
        "lines.linewidth": 2,
        "figure.facecolor": "white",
    }


def new_figure(height: float = 3.0, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


@dataclass(frozen=True)
class Picture:
    figure: Figure
    alt: str  # what it shows, with its numbers, for a reader who cannot see it


class Drawing(Generic[P]):
    """Decorates a function that returns a `Picture`. Calling the result shows it."""

    def __init__(self, draw: Callable[P, Picture]) -> None:
        self._draw = draw
        wraps(draw)(self)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        display(self.render(*args, **kwargs), raw=True)

    def render(self, *args: P.args, **kwargs: P.kwargs) -> dict[str, str]:
        png = io.BytesIO()
        with matplotlib.rc_context(style()):
            picture = self._draw(*args, **kwargs)
            picture.figure.savefig(png, format="png", dpi=CSS_DPI * SHARPNESS)
        encoded = base64.b64encode(png.getvalue()).decode()
        width = round(picture.figure.get_figwidth() * CSS_DPI)
        # As HTML, because JupyterLab gives a plain image output no alt text.
        markup = (
            f'<img alt="{html.escape(picture.alt)}" width="{width}" style="max-width:100%" '
            f'src="data:image/png;base64,{encoded}">'
        )
        return {"text/html": markup, "text/plain": str(picture.alt)}
