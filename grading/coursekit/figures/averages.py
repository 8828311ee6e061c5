"""Many classes: one class's row and column, and two ways to average over all of them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from coursekit.figures.matrix import paint_matrix
from coursekit.figures.style import INK, RECALL, Drawing, Picture, new_figure
from coursekit.language import tr

# Every bar is a recall, so the classes differ in shade and pattern and not in hue.
LOOKS = ((0.2, ""), (0.4, "///"), (0.65, "..."))
NARROWEST_LABELLED = 0.04


@Drawing
def draw_row_and_column(matrix: ArrayLike, classes: Sequence[str], chosen: int) -> Picture:
    """The cells behind the recall and the precision of class number `chosen`."""
    counts = np.asarray(matrix)
    size, name, right = len(counts), classes[chosen], counts[chosen, chosen]
    row, column = (" + ".join(map(str, line)) for line in (counts[chosen], counts[:, chosen]))
    titles = [
        tr("Recall of “{name}”: {right} / ({cells})", name=name, right=right, cells=row),
        tr("Precision of “{name}”: {right} / ({cells})", name=name, right=right, cells=column),
    ]
    outlines = [((-0.5, chosen - 0.5), size, 1), ((chosen - 0.5, -0.5), 1, size)]
    figure = new_figure(height=3.1, width=7.6)
    panels = figure.subplots(1, 2, gridspec_kw={"wspace": 0.1})
    for axes, title, outline in zip(panels, titles, outlines, strict=True):
        paint_matrix(axes, counts, classes)
        axes.add_patch(Rectangle(*outline, fill=False, edgecolor=INK, lw=2.5, clip_on=False))
        axes.set_title(title, pad=10)
    alt = tr(
        "The confusion matrix {counts} twice, with a row and then a column outlined. "
        "{row}; {column}.",
        counts=counts.tolist(),
        row=titles[0],
        column=titles[1],
    )
    return Picture(figure, alt)


@Drawing
def draw_averages(classes: Sequence[str], found: Sequence[int], sizes: Sequence[int]) -> Picture:
    """The recalls of up to three classes, as bars that are as wide as their say in the average."""
    recalls = np.divide(found, sizes)
    labels = [
        tr("{name}: {found} of {size} found", name=name, found=count, size=size)
        for name, count, size in zip(classes, found, sizes, strict=True)
    ]
    figure = new_figure(height=3.5, width=7.6)
    left, right = figure.subplots(1, 2, sharey=True)
    micro = _paint_average(left, classes, recalls, sizes)
    macro = _paint_average(right, classes, recalls, [1] * len(sizes))
    left.set(
        title=tr("Micro recall: {value}", value=f"{micro:.3f}"),
        xlabel=tr("Each class as wide as it is large"),
        ylabel=tr("Recall"),
    )
    right.set(
        title=tr("Macro recall: {value}", value=f"{macro:.3f}"),
        xlabel=tr("Every class equally wide"),
    )
    figure.legend(left.patches, labels, loc="outside lower center", ncols=3, handleheight=1.4)
    alt = tr(
        "Each class's recall as a bar, at two widths. {classes}. {micro}; {macro}.",
        classes="; ".join(labels),
        micro=left.get_title("left"),
        macro=right.get_title("left"),
    )
    return Picture(figure, alt)


def _paint_average(
    axes: Axes, classes: Sequence[str], recalls: np.ndarray, weights: Sequence[int]
) -> float:
    """Returns the height to which the bars would level out, and marks it with a dashed line."""
    widths = np.divide(weights, sum(weights))
    centres = np.cumsum(widths) - widths / 2
    bars = axes.bar(centres, recalls, widths, edgecolor=RECALL, linewidth=0.8)
    for bar, (shade, hatch) in zip(bars, LOOKS[: len(bars)], strict=True):
        bar.set(facecolor=(RECALL, shade), hatch=hatch)
    level = float(widths @ recalls)
    axes.axhline(level, color=INK, linestyle="--", linewidth=1.5)
    wide = widths >= NARROWEST_LABELLED
    axes.set_xticks(centres[wide], np.array(list(classes))[wide])
    axes.set(xlim=(0, 1.01), ylim=(0, 1.03))
    axes.tick_params(axis="x", length=0)
    return level
