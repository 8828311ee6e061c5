"""Curves that follow a classifier through all its thresholds."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import precision_recall_curve, roc_curve

from coursekit.figures.bars import COLOURS
from coursekit.figures.style import GREY, INK, PRECISION, RECALL, Drawing, Picture, new_figure
from coursekit.language import tr

LINES = ("-", "--", ":", "-.")
MOST_MARKED_POINTS = 25


def paint_threshold(axes: Axes, threshold: float) -> None:
    label = tr("Threshold {value}", value=f"{threshold:.3g}")
    axes.axvline(threshold, color=INK, linewidth=1.2, linestyle=":", label=label)


@Drawing
def draw_cost_curve(
    thresholds: ArrayLike, costs: Mapping[str, ArrayLike], title: str, chosen: float | None = None
) -> Picture:
    """Each named curve has a cost for each of the rising `thresholds`; its lowest is ringed."""
    tried = np.asarray(thresholds)
    figure = new_figure(height=3.3)
    axes = figure.subplots()
    marker = "." if len(tried) <= MOST_MARKED_POINTS else ""
    summaries = []
    for index, (name, curve) in enumerate(costs.items()):
        cost = np.asarray(curve)
        where, least = tried[cost.argmin()], cost.min()
        summary = tr(
            "{name}: lowest cost {cost}, at {threshold}",
            name=name,
            cost=f"{least:g}",
            threshold=f"{where:.3g}",
        )
        colour = COLOURS[index]
        axes.plot(tried, cost, linestyle=LINES[index], marker=marker, color=colour, label=summary)
        axes.scatter(where, least, 130, "none", edgecolors=colour, linewidths=2, clip_on=False)
        summaries.append(summary)
    if chosen is not None:
        paint_threshold(axes, chosen)
    axes.set(title=title, xlabel=tr("Threshold"), ylabel=tr("Total cost"), ylim=(0, None))
    axes.locator_params(axis="y", integer=True)
    figure.legend(loc="outside lower left")
    alt = tr("Total cost against the threshold. {curves}.", curves="; ".join(summaries))
    return Picture(figure, alt)


@Drawing
def draw_trade_off(y_true: ArrayLike, scores: ArrayLike, title: str) -> Picture:
    """Precision and recall against the threshold."""
    precision, recall, thresholds = precision_recall_curve(y_true, scores)
    figure = new_figure()
    axes = figure.subplots()
    # The library appends a point that belongs to no threshold.
    axes.step(thresholds, precision[:-1], "--", color=PRECISION, label=tr("Precision"))
    axes.step(thresholds, recall[:-1], color=RECALL, label=tr("Recall"))
    axes.set(title=title, xlabel=tr("Threshold"), ylabel=tr("Rate"), ylim=(0, 1.05))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    alt = tr(
        "As the threshold rises, recall goes from {first_recall} to {last_recall}, "
        "and precision from {first_precision} to {last_precision}.",
        first_recall=f"{recall[0]:.3f}",
        last_recall=f"{recall[-2]:.3f}",
        first_precision=f"{precision[0]:.3f}",
        last_precision=f"{precision[-2]:.3f}",
    )
    return Picture(figure, alt)


@Drawing
def draw_pr_and_roc(
    y_true: ArrayLike, scores: ArrayLike, weightings: Mapping[str, ArrayLike | None]
) -> Picture:
    """Both curves, once for each named way of weighting the items. `None` counts each once."""
    figure = new_figure(height=3.9)
    left, right = figure.subplots(1, 2)
    summaries = []
    for index, (name, weights) in enumerate(weightings.items()):
        precision, recall, _ = precision_recall_curve(y_true, scores, sample_weight=weights)
        false_rate, true_rate, _ = roc_curve(y_true, scores, sample_weight=weights)
        colour, line = COLOURS[index], LINES[index]
        left.step(recall, precision, line, where="post", color=colour, label=name)
        right.plot(false_rate, true_rate, line, color=colour)
        summaries.append(
            tr(
                "{name}: finding every positive takes a precision of {precision} "
                "and a false positive rate of {rate}",
                name=name,
                precision=f"{precision[recall == 1].max():.3f}",
                rate=f"{false_rate[true_rate == 1].min():.3f}",
            )
        )
    right.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1.2)
    right.text(0.55, 0.47, tr("guessing"))
    left.set(title=tr("Precision–recall curve"), xlabel=tr("Recall"), ylabel=tr("Precision"))
    right.set(title=tr("ROC curve"), xlabel=tr("False positive rate"), ylabel=tr("Recall"))
    for axes in (left, right):
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    figure.legend(loc="outside lower left", ncols=2)
    alt = tr("A precision–recall curve and a ROC curve. {curves}.", curves="; ".join(summaries))
    return Picture(figure, alt)
