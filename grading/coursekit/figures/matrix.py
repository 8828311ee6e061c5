"""A confusion matrix with both axes labelled."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from coursekit.figures.style import BLUE, RED, Drawing, Picture, new_figure
from coursekit.language import tr

Notes = Sequence[Sequence[str]]


def paint_matrix(
    axes: Axes, matrix: ArrayLike, classes: Sequence[str], notes: Notes | None = None
) -> None:
    """Cell (row, column) is centred on (x=column, y=row). Right answers are blue, errors red."""
    counts = np.asarray(matrix)
    size = len(counts)
    for (row, column), count in np.ndenumerate(counts):
        depth = 0.12 + 0.33 * np.sqrt(count / counts.max()) if count else 0.05
        colour = (BLUE if row == column else RED, float(depth))
        corner = (column - 0.5, row - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, facecolor=colour, edgecolor="white", linewidth=2))
        font = 17 if size <= 3 else 9
        axes.text(column, row - 0.1 * bool(notes), count, ha="center", va="center", size=font)
        if notes:
            axes.text(column, row + 0.2, notes[row][column], ha="center", va="center", size=9)
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
    axes.set_xticks(range(size), classes)
    axes.set_yticks(range(size), classes)
    axes.set(xlabel=tr("Predicted class"), ylabel=tr("True class"))
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


@Drawing
def draw_matrix(matrix: ArrayLike, classes: Sequence[str], notes: Notes | None = None) -> Picture:
    """Rows are true classes. `notes` has a few words for each cell."""
    figure = new_figure(height=min(2.2 + 0.4 * len(classes), 4.6), width=5.2)
    paint_matrix(figure.subplots(), matrix, classes, notes)
    alt = tr(
        "A confusion matrix. Rows are true and columns predicted classes, in the order {classes}. "
        "The counts are {counts}.",
        classes=", ".join(map(str, classes)),
        counts=np.asarray(matrix).tolist(),
    )
    return Picture(figure, alt)
