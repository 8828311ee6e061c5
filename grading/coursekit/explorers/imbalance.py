"""Class imbalance against accuracy."""

from coursekit.explorers.controls import Slider, explore
from coursekit.figures.balance import paint_dots
from coursekit.figures.bars import describe_rates, paint_rates
from coursekit.figures.style import ACCURACY, BLUE, MISS, PALE, RECALL, Drawing, Picture, new_figure
from coursekit.language import tr

ITEMS = 1000


def explore_imbalance() -> None:
    """A made-up model that raises no false alarms and finds some of the positives."""
    explore(
        _draw.render,
        positive_percent=Slider(tr("Positives in the data (%)"), 1, 50, value=50),
        found_percent=Slider(tr("Positives found (%)"), 0, 100, value=20, step=10),
    )


@Drawing
def _draw(positive_percent: int, found_percent: int) -> Picture:
    positives = ITEMS * positive_percent // 100
    found = positives * found_percent // 100
    missed = positives - found
    figure = new_figure(height=3.3, width=7.6)
    dots, bars = figure.subplots(1, 2, width_ratios=[3, 1.3])
    groups = [
        (tr("found"), found, BLUE, "s"),
        (tr("missed"), missed, MISS, "X"),
        (tr("negative"), ITEMS - positives, PALE, "o"),
    ]
    paint_dots(dots, list(groups), rows=20, size=36)
    dots.set_title(tr("1,000 made-up items"))

    names = [tr("Accuracy"), tr("Recall")]
    scores = [1 - missed / ITEMS, found_percent / 100]
    paint_rates(bars, names, {tr("Score (1 is best)"): scores})
    bars.set_xlabel(tr("Metric"))
    for bar, colour in zip(bars.patches, (ACCURACY, RECALL), strict=True):
        bar.set_color(colour)
    by_metric = {str(name): [score] for name, score in zip(names, scores, strict=True)}
    return Picture(figure, describe_rates([tr("1,000 made-up items")], by_metric))
