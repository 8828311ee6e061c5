"""Scores on a line, and the threshold that cuts it."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.figures.curves import paint_threshold
from coursekit.figures.style import BLUE, GREY, Drawing, Picture, new_figure
from coursekit.language import tr


def paint_scores(axes: Axes, is_nine: np.ndarray, scores: np.ndarray, threshold: float) -> None:
    """One mark for each image, in the row of its true class, shaken a little so that all show."""
    heights = -is_nine + np.random.default_rng(0).uniform(-0.3, 0.3, len(scores))
    for label, colour, marker in ((0, GREY, "o"), (1, BLUE, "s")):
        row = is_nine == label
        axes.scatter(scores[row], heights[row], 18, colour, marker=marker, lw=0, alpha=0.75)
    paint_threshold(axes, threshold)
    axes.axvspan(threshold, 1.02, color=BLUE, alpha=0.08, linewidth=0)
    axes.set_yticks([0, -1], [tr("not 9"), tr("9")])
    axes.set(xlim=(-0.02, 1.02), xlabel=tr("The model's score"), ylabel=tr("True class"))
    axes.set_title(tr("From {value} upwards, the model says “9”", value=f"{threshold:.2f}"))


@Drawing
def draw_scores(is_nine: np.ndarray, scores: np.ndarray, threshold: float) -> Picture:
    figure = new_figure(height=2.4)
    paint_scores(figure.subplots(), is_nine, scores, threshold)
    alt = tr(
        "The nines have scores from about {lowest} up, and the other digits up to about {highest}.",
        lowest=f"{scores[is_nine == 1].min():.2f}",
        highest=f"{scores[is_nine == 0].max():.2f}",
    )
    return Picture(figure, alt)
