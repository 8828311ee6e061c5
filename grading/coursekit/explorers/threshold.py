"""The threshold of the nine detector, and the images that change sides as it moves."""

from functools import partial

import numpy as np
from matplotlib.figure import SubFigure
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.preprocessing import binarize

from coursekit.explorers.controls import Slider, explore
from coursekit.figures.bars import paint_rates
from coursekit.figures.digits import paint_digit
from coursekit.figures.matrix import paint_matrix
from coursekit.figures.style import BLUE, PRECISION, RECALL, RED, Drawing, Picture, new_figure
from coursekit.figures.threshold import paint_scores
from coursekit.language import tr

DEFAULT_THRESHOLD = 0.5
COLUMNS = 10
MOST_IMAGES = 30


def explore_threshold(images: np.ndarray, digits: np.ndarray, scores: np.ndarray) -> None:
    """`digits` says which digit each image really shows, and `scores` how like a 9 it looks."""
    explore(
        partial(draw_threshold.render, images, digits, scores),
        threshold=Slider(tr("Threshold"), 0.0, 1.0, value=0.35, step=0.01),
    )


@Drawing
def draw_threshold(
    images: np.ndarray, digits: np.ndarray, scores: np.ndarray, threshold: float
) -> Picture:
    is_nine = (digits == 9).astype(int)
    before, now = (binarize([scores], threshold=t)[0] for t in (DEFAULT_THRESHOLD, threshold))
    changed = np.flatnonzero(before != now)
    # Nearest the threshold first: those that have only just crossed are the news.
    shown = changed[np.argsort(np.abs(scores[changed] - threshold))][:MOST_IMAGES]
    matrix = confusion_matrix(is_nine, now)
    precision, recall, _, _ = precision_recall_fscore_support(
        is_nine, now, average="binary", zero_division=0
    )

    heights = [1.7, 2.0, 0.65 + 1.15 * _rows(len(shown))]
    figure = new_figure(height=sum(heights), width=7.6)
    grid = figure.add_gridspec(3, 1, height_ratios=heights)
    top, middle, bottom = (figure.add_subfigure(grid[row]) for row in range(3))
    paint_scores(top.subplots(), is_nine, scores, threshold)
    cells, bars = middle.subplots(1, 2, gridspec_kw={"wspace": 0.1})
    paint_matrix(cells, matrix, [tr("not 9"), tr("9")])
    names = [tr("Precision"), tr("Recall")]
    paint_rates(bars, names, {tr("Rate"): [precision, recall]})
    bars.set_xlabel(tr("Metric"))
    for bar, colour in zip(bars.patches, (PRECISION, RECALL), strict=True):
        bar.set_color(colour)

    nines = is_nine[changed].sum()
    summary = tr(
        "Changed sides since 0.5: nines {nines}, other digits {others}",
        nines=nines,
        others=len(changed) - nines,
    )
    heading: str = summary
    if len(shown) < len(changed):
        heading = tr("{summary} (the last {count} to cross)", summary=summary, count=len(shown))
    if len(shown):
        heading += "\n" + tr("Under each: true digit, right (✓) or wrong (✗) now, and score.")
    bottom.suptitle(heading, x=0.01, ha="left", size=10)
    _paint_images(bottom, images[shown], digits[shown], scores[shown], (now == is_nine)[shown])

    alt = tr(
        "At a threshold of {value}, the confusion matrix is {counts}, "
        "precision is {precision} and recall {recall}. {summary}.",
        value=f"{threshold:.2f}",
        counts=matrix.tolist(),
        precision=f"{precision:.3f}",
        recall=f"{recall:.3f}",
        summary=summary,
    )
    return Picture(figure, alt)


def _rows(images: int) -> int:
    return -(-images // COLUMNS)


def _paint_images(
    area: SubFigure, images: np.ndarray, digits: np.ndarray, scores: np.ndarray, right: np.ndarray
) -> None:
    for index, pixels in enumerate(images):
        sign, colour = ("✓", BLUE) if right[index] else ("✗", RED)
        axes = area.add_subplot(_rows(len(images)), COLUMNS, index + 1)
        paint_digit(axes, pixels, f"{digits[index]} {sign}\n{scores[index]:.4f}", colour)
