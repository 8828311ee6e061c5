"""How rare a class is."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.figures.style import BLUE, PALE, Drawing, Picture, new_figure
from coursekit.language import tr

Group = tuple[str, int, str, str]  # label, count, colour, marker


def paint_dots(axes: Axes, groups: list[Group], rows: int, size: float) -> None:
    """One mark for each item, column by column, with the counts in a legend below."""
    start = 0
    for label, count, colour, marker in groups:
        column, row = np.divmod(np.arange(start, start + count), rows)
        axes.scatter(column, -row, size, colour, marker=marker, lw=0, label=f"{label}: {count}")
        start += count
    axes.legend(loc="upper left", bbox_to_anchor=(0, 0), ncols=len(groups), columnspacing=1)
    axes.set_axis_off()


@Drawing
def draw_balance(is_positive: np.ndarray, positive: str, negative: str, title: str) -> Picture:
    positives = int(np.sum(is_positive))
    groups = [(positive, positives, BLUE, "s"), (negative, len(is_positive) - positives, PALE, "o")]
    figure = new_figure(height=2.3)
    axes = figure.subplots()
    paint_dots(axes, groups, rows=10, size=55)
    axes.set_title(title)
    alt = tr(
        "A grid of {total} marks, of which {count} stand out as “{label}”.",
        total=len(is_positive),
        count=positives,
        label=positive,
    )
    return Picture(figure, alt)
