"""One outlier against RMSE and MAE."""

from functools import partial

import numpy as np

from coursekit.explorers.controls import Slider, explore
from coursekit.figures.regression import MAE, RMSE, paint_residuals, scores_of
from coursekit.figures.style import INK, Drawing, Picture, new_figure
from coursekit.language import tr

MOST_ADDED = 2000


def explore_outlier(truth: np.ndarray, predicted: np.ndarray) -> None:
    """The slider spoils the first true value, as a slip in typing it might."""
    explore(
        partial(_draw.render, truth, predicted),
        added=Slider(tr("Added to one true value"), 0, MOST_ADDED, value=0, step=50),
    )


@Drawing
def _draw(truth: np.ndarray, predicted: np.ndarray, added: int) -> Picture:
    residuals = truth - predicted
    is_first = np.arange(len(truth)) == 0
    before, now, at_most = (scores_of(residuals + n * is_first) for n in (0, added, MOST_ADDED))
    figure = new_figure(height=3.4, width=7.6)
    dots, scores = figure.subplots(1, 2, width_ratios=[2, 1])
    paint_residuals(
        dots, predicted, residuals + added * is_first, np.array([0]), tr("the changed record")
    )
    bars = scores.bar(["MAE", "RMSE"], now, 0.6, color=[MAE, RMSE])
    scores.bar_label(bars, fmt="%.1f", padding=2)
    scores.hlines(before, [-0.4, 0.6], [0.4, 1.4], INK, ":", label=tr("before the change"))
    scores.legend(loc="lower left", bbox_to_anchor=(0, 1))
    # A fixed scale, so that the bars grow and the axis does not shrink.
    scores.set(ylim=(0, 1.1 * max(at_most)), xlabel=tr("Metric"), ylabel=tr("Error (0 is best)"))
    alt = tr(
        "With {added} added to one of {count} true values, MAE is {mae} and RMSE is {rmse}.",
        added=added,
        count=len(truth),
        mae=f"{now[0]:.1f}",
        rmse=f"{now[1]:.1f}",
    )
    return Picture(figure, alt)
