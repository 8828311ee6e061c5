"""How far predicted numbers fall from the truth."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

from coursekit.figures.style import BLUE, GREY, INK, PALE, RED, SKY, Drawing, Picture, new_figure
from coursekit.language import tr

MAE, RMSE = BLUE, RED


def scores_of(errors: ArrayLike) -> tuple[float, float]:
    """MAE and RMSE."""
    perfect = np.zeros_like(errors)
    return mean_absolute_error(errors, perfect), root_mean_squared_error(errors, perfect)


@Drawing
def draw_deliveries(real: np.ndarray, predicted: np.ndarray) -> Picture:
    figure = new_figure(height=2.2)
    axes = figure.subplots()
    rows = np.arange(1, len(real) + 1)
    axes.hlines(rows, predicted, real, color=GREY, zorder=1)
    axes.scatter(predicted, rows, 70, "white", edgecolors=INK, label=tr("Predicted time"))
    axes.scatter(real, rows, 70, BLUE, marker="s", label=tr("Real time"))
    for row, middle, error in zip(rows, (real + predicted) / 2, real - predicted, strict=True):
        axes.text(middle, row - 0.22, f"{error:+g}".replace("-", "−"), ha="center")
    axes.set(yticks=rows, ylim=(len(rows) + 0.5, 0.3), xlabel=tr("Minutes"), ylabel=tr("Delivery"))
    axes.locator_params("x", integer=True, steps=[5])
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    alt = tr(
        "Deliveries predicted to take {predicted} minutes took {real}. The errors are {errors}.",
        predicted=predicted.tolist(),
        real=real.tolist(),
        errors=(real - predicted).tolist(),
    )
    return Picture(figure, alt)


@Drawing
def draw_squares(errors: np.ndarray) -> Picture:
    """A square on each error, and one whose area is the mean of theirs."""
    _, typical = scores_of(errors)
    sides = np.append(np.abs(errors), typical)
    figure = new_figure(height=3.3)
    axes = figure.subplots()
    centres = np.cumsum(sides + 0.8) - sides / 2
    squares = axes.bar(centres, sides, sides, color=SKY, edgecolor=INK)
    squares[-1].set(facecolor="white", edgecolor=RMSE, linestyle="--", linewidth=2)
    areas = [f"{side**2:.3g}" for side in sides]
    axes.bar_label(squares, areas, label_type="center", size=13)
    names = [f"{error:g}".replace("-", "−") for error in errors]
    axes.set_xticks(centres, [*names, tr("mean square")])
    axes.set(aspect="equal", xlabel=tr("Error (minutes)"), ylabel=tr("Side (minutes)"))
    axes.set_title(tr("Each error as a square, with its area"))
    alt = tr(
        "Squares with the areas {areas}, and a dashed one with their mean area, {mean}, "
        "whose side is {side}.",
        areas=", ".join(areas[:-1]),
        mean=areas[-1],
        side=f"{typical:.2f}",
    )
    return Picture(figure, alt)


@Drawing
def draw_error_sizes(models: Mapping[str, Sequence[float]]) -> Picture:
    figure = new_figure()
    panels = figure.subplots(1, len(models), sharey=True)
    parts = []
    for axes, (name, errors) in zip(panels, models.items(), strict=True):
        mae, rmse = scores_of(errors)
        places = range(1, len(errors) + 1)
        axes.bar(places, np.abs(errors), color=PALE, edgecolor=GREY)
        axes.axhline(mae, color=MAE, label=f"MAE {mae:g}")
        axes.axhline(rmse, color=RMSE, linestyle="--", linewidth=3, label=f"RMSE {rmse:g}")
        axes.set(title=name, xticks=places, xlabel=tr("Delivery"))
        axes.legend(loc="upper left")
        parts.append(f"{name} {list(errors)}: MAE {mae:g}, RMSE {rmse:g}")
    panels[0].set_ylabel(tr("Error (minutes)"))
    return Picture(figure, tr("A bar chart. {bars}.", bars="; ".join(parts)))


@Drawing
def draw_predictions(truth: np.ndarray, models: Mapping[str, np.ndarray]) -> Picture:
    figure = new_figure(height=3.6)
    panels = figure.subplots(1, len(models))
    limits = (0, 1.1 * truth.max())
    parts = []
    for axes, (name, predicted) in zip(panels, models.items(), strict=True):
        mae, rmse = scores_of(truth - predicted)
        scores = f"MAE {mae:.1f}, RMSE {rmse:.1f}"
        axes.plot(limits, limits, color=INK, linestyle=":", linewidth=1)
        axes.scatter(predicted, truth, 16, BLUE, alpha=0.6, linewidths=0)
        axes.set(aspect="equal", xlim=limits, ylim=limits, title=f"{name}\n{scores}")
        axes.set(xlabel=tr("Predicted value"), ylabel=tr("True value"))
        parts.append(f"{name}: {scores}")
    return Picture(figure, tr("True against predicted values. {scores}.", scores="; ".join(parts)))


def paint_residuals(
    axes: Axes, predicted: np.ndarray, residuals: np.ndarray, marked: np.ndarray, label: str
) -> None:
    """The items at the positions `marked` are crosses, which `label` explains."""
    axes.axhline(0, color=INK, linestyle=":", linewidth=1)
    others = np.delete(predicted, marked), np.delete(residuals, marked)
    axes.scatter(*others, 16, GREY, linewidths=0)
    axes.scatter(predicted[marked], residuals[marked], 55, INK, marker="X", lw=0, label=label)
    axes.set(xlabel=tr("Predicted value"), ylabel=tr("Residual (true − predicted)"))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1))


@Drawing
def draw_residuals(predicted: np.ndarray, residuals: np.ndarray, worst: np.ndarray) -> Picture:
    figure = new_figure(height=3.2)
    label = tr("the {count} largest errors", count=len(worst))
    paint_residuals(figure.subplots(), predicted, residuals, worst, label)
    alt = tr(
        "{count} residuals against the predicted values. They run from {low} to {high}.",
        count=len(residuals),
        low=f"{residuals.min():.0f}",
        high=f"{residuals.max():.0f}",
    )
    return Picture(figure, alt)


@Drawing
def draw_broadcast(column: np.ndarray, flat: np.ndarray) -> Picture:
    """What NumPy makes of `column - flat`. Only the diagonal was meant."""
    differences = column - flat
    figure = new_figure(height=2.8, width=5.2)
    axes = figure.subplots()
    for (row, place), difference in np.ndenumerate(differences):
        meant = row == place
        colour = (BLUE if meant else RED, 0.25)
        axes.add_patch(Rectangle((place - 0.5, row - 0.5), 1, 1, fc=colour, ec="white", lw=2))
        axes.text(place, row, str(difference).replace("-", "−"), ha="center", size=15)
        axes.text(place, row + 0.3, tr("meant") if meant else tr("wrong pair"), ha="center", size=9)
    axes.set_xticks(range(len(flat)), flat)
    axes.set_yticks(range(len(column)), column.ravel())
    axes.set(xlim=(-0.5, len(flat) - 0.5), ylim=(len(column) - 0.5, -0.5))
    axes.set(xlabel=f"flat {flat.shape}", ylabel=f"column {column.shape}")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[:].set_visible(False)
    alt = tr(
        "A grid of every value minus every other: {grid}. Only its diagonal was meant.",
        grid=differences.tolist(),
    )
    return Picture(figure, alt)
