"""How far a rate could be from the one that was measured."""

import numpy as np
from scipy.stats import binom, binomtest

from coursekit.figures.style import GREY, INK, RECALL, RED, Drawing, Picture, new_figure
from coursekit.language import tr

LEVEL = 0.95


def bootstrap_limits(right: int, total: int) -> tuple[float, float]:
    """Where the percentile bootstrap of a rate settles, with no resampling and so no seed.

    The number right in a resample is binomial.
    """
    low, high = binom.interval(LEVEL, total, right / total)
    return low / total, high / total


def wilson_limits(right: int, total: int) -> tuple[float, float]:
    low, high = binomtest(right, total).proportion_ci(LEVEL, method="wilson")
    return low, high


def describe_limits(limits: tuple[float, float]) -> str:
    return tr("{low} to {high}", low=f"{limits[0]:.3f}", high=f"{limits[1]:.3f}")


@Drawing
def draw_bootstrap(found: int, total: int, required: float | None = None) -> Picture:
    """The recalls of endlessly many resamples of `total` positives."""
    counts = np.arange(total + 1)
    recalls, shares = counts / total, binom.pmf(counts, total, found / total)
    low, high = limits = bootstrap_limits(found, total)
    inside = (low <= recalls) & (recalls <= high)
    title = tr(
        "{found} of {total} found: recall {recall}, 95% bootstrap interval {limits}",
        found=found,
        total=total,
        recall=f"{found / total:.3f}",
        limits=describe_limits(limits),
    )
    figure = new_figure()
    axes = figure.subplots()
    axes.bar(recalls, shares, 0.85 / total, color=np.where(inside, RECALL, GREY))
    axes.vlines(limits, 0, 1.1 * shares.max(), INK, ":", lw=1.2, label=tr("Ends of the interval"))
    if required is not None:
        axes.axvline(required, color=RED, linestyle="--", label=tr("Required recall"))
    # The scale stays put while a slider moves, so that a narrower interval looks narrower.
    axes.set(xlim=(min(0.5, low - 0.1), 1.03), ylim=(0, None), title=title)
    axes.set(xlabel=tr("Recall of a resample"), ylabel=tr("Share of resamples"))
    figure.legend(loc="outside lower left", ncols=2)
    return Picture(figure, tr("A histogram of resampled recalls. {summary}.", summary=title))
