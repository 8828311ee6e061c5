"""The four outcomes of a cat detector, and the rates that are read off them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from sklearn.metrics import accuracy_score

from coursekit.figures.matrix import paint_matrix
from coursekit.figures.style import (
    ACCURACY,
    BLUE,
    FALSE_ALARM,
    GREY,
    INK,
    MISS,
    PALE,
    PRECISION,
    RECALL,
    Drawing,
    Picture,
    new_figure,
)
from coursekit.language import tr

Counts = Mapping[str, int]  # by "TP", "FN", "FP" and "TN"

# The row (truth) and column (prediction) of each outcome, with cats first.
PLACES = {"TP": (0, 0), "FN": (0, 1), "FP": (1, 0), "TN": (1, 1)}
NAMES = np.array([["TP", "FN"], ["FP", "TN"]])
COLOURS = {"TP": BLUE, "FN": MISS, "FP": FALSE_ALARM, "TN": BLUE}
MARKS_PER_ROW = 18

_JAW = [(np.cos(angle), 0.85 * np.sin(angle)) for angle in np.radians(np.arange(170, 371, 20))]
CAT = Path([*_JAW, (0.95, 1.15), (0.35, 0.6), (-0.35, 0.6), (-0.95, 1.15), _JAW[0]], closed=True)


@Drawing
def draw_outcomes(counts: Counts, title: str, frame: Sequence[str] = ()) -> Picture:
    """A mark for each picture, up to 90 a cell. `frame` names the cells that a rate divides by."""
    figure = new_figure(height=3.3)
    axes = figure.subplots()
    paint_matrix(axes, np.zeros((2, 2)), _classes())
    for artist in [*axes.texts, *axes.patches]:
        artist.remove()
    meanings = {
        "TP": tr("found"),
        "FN": tr("missed"),
        "FP": tr("false alarms"),
        "TN": tr("rightly passed over"),
    }
    for name, meaning in meanings.items():
        _paint_marks(axes, name, counts[name], meaning, faded=bool(frame) and name not in frame)
    _widen(axes, right=2.15, bottom=1.52)
    figure.suptitle(title, x=0.01, ha="left", size=11)
    alt = tr(
        "{title}. A mark for each of {total} pictures, in four cells: {counts}.",
        title=title,
        total=sum(counts.values()),
        counts=_listed(counts),
    )
    if not frame:
        return Picture(figure, alt)

    places = np.array([PLACES[name] for name in frame])
    (top, left), (height, width) = places.min(axis=0) - 0.5, np.ptp(places, axis=0) + 1
    axes.add_patch(Rectangle((left, top), width, height, fill=False, lw=2.5, color=INK))
    share = _share_right(counts, frame)
    axes.text(1.6, 0.3, tr("Right answers\nin the frame"), va="center")
    axes.text(1.6, 0.65, share.replace(" = ", "\n= "), va="center", size=15)
    framed = tr("The frame holds {cells}: {share} are right.", cells=", ".join(frame), share=share)
    return Picture(figure, f"{alt} {framed}")


@Drawing
def draw_summary(counts: Counts) -> Picture:
    """The matrix, with each rate and its other names at the end of its row or column."""
    figure = new_figure(height=4.3, width=7.4)
    axes = figure.subplots()
    notes = [
        [tr("TP: true positive"), tr("FN: false negative\ntype II (β) error")],
        [tr("FP: false positive\ntype I (α) error"), tr("TN: true negative")],
    ]
    paint_matrix(axes, _matrix(counts), _classes(), notes)
    margins = [
        (2.1, 0, tr("Recall"), tr("sensitivity, power,\ntrue positive rate"), NAMES[0], RECALL),
        (2.1, 1, tr("Specificity"), tr("true negative rate"), NAMES[1], GREY),
        (0, 2.15, tr("Precision"), tr("positive predictive\nvalue (PPV)"), NAMES[:, 0], PRECISION),
        (1, 2.15, tr("NPV"), tr("negative predictive\nvalue"), NAMES[:, 1], GREY),
        (2.1, 2.15, tr("Accuracy"), tr("all four cells"), NAMES.ravel(), ACCURACY),
    ]
    rates = []
    for x, y, name, other_names, frame, colour in margins:
        share = _share_right(counts, frame.tolist())
        axes.add_patch(Rectangle((x - 0.47, y - 0.46), 0.94, 0.92, fill=False, lw=2, color=colour))
        axes.text(x, y - 0.29, name, ha="center", va="center", size=12)
        axes.text(x, y - 0.05, share, ha="center", va="center", size=12)
        axes.text(x, y + 0.24, other_names, ha="center", va="center", size=9)
        rates.append(f"{name} {share}")
    axes.plot([1.56, 1.56], [0, 1], ">", color=INK)
    axes.plot([0, 1], [1.59, 1.59], "v", color=INK)
    _widen(axes, right=2.6, bottom=2.65)
    alt = tr(
        "A confusion matrix ({counts}) with a rate at the end of each row and column: {rates}.",
        counts=_listed(counts),
        rates="; ".join(rates),
    )
    return Picture(figure, alt)


@Drawing
def draw_layouts(counts: Counts) -> Picture:
    """The same four counts, arranged in three ways."""
    figure = new_figure(height=2.7, width=8.0)
    matrix = _matrix(counts)
    layouts = [
        (tr("Cat first"), matrix, NAMES, _classes()),
        (tr("scikit-learn (1 is cat)"), np.flip(matrix), np.flip(NAMES), ["0", "1"]),
        (tr("Axes swapped"), matrix.T, NAMES.T, _classes()),
    ]
    panels = figure.subplots(1, 3, gridspec_kw={"wspace": 0.12})
    for axes, (title, cells, names, classes) in zip(panels, layouts, strict=True):
        paint_matrix(axes, cells, classes, names.tolist())
        axes.set_title(title, loc="center", pad=12)
    panels[-1].set(xlabel=tr("True class"), ylabel=tr("Predicted class"))
    listed = "; ".join(f"{title} {cells.tolist()}" for title, cells, _, _ in layouts)
    return Picture(figure, tr("One confusion matrix in three layouts: {layouts}.", layouts=listed))


def _paint_marks(axes: Axes, name: str, count: int, meaning: str, faded: bool) -> None:
    row, column = PLACES[name]
    colour = PALE if faded else COLOURS[name]
    corner = (column - 0.5, row - 0.5)
    axes.add_patch(Rectangle(corner, 1, 1, facecolor=(colour, 0.1), edgecolor="white", lw=2))
    label = f"{name} {count}: {meaning}"
    axes.text(column - 0.45, row - 0.35, label, va="center", color=GREY if faded else INK)
    down, across = np.divmod(np.arange(count), MARKS_PER_ROW)
    x, y = column - 0.43 + 0.0505 * across, row - 0.16 + 0.135 * down
    axes.scatter(x, y, 30 if row else 58, colour, marker="o" if row else CAT, lw=0)


def _widen(axes: Axes, right: float, bottom: float) -> None:
    """Makes room beside and below the matrix, and keeps the axis labels centred on it."""
    start = -0.52
    axes.set(xlim=(start, right), ylim=(bottom, start))
    axes.xaxis.label.set_x((0.5 - start) / (right - start))
    axes.yaxis.label.set_y(1 - (0.5 - start) / (bottom - start))


def _share_right(counts: Counts, frame: Sequence[str]) -> str:
    weights = [counts[name] for name in frame]
    truth, guess = zip(*(PLACES[name] for name in frame), strict=True)
    total = sum(weights)
    share = accuracy_score(truth, guess, sample_weight=weights) if total else 0.0
    return f"{share * total:.0f}/{total} = {share:.3f}"


def _matrix(counts: Counts) -> np.ndarray:
    return np.array([[counts[name] for name in row] for row in NAMES])


def _classes() -> list[str]:
    return [tr("cat"), tr("not cat")]


def _listed(counts: Counts) -> str:
    return ", ".join(f"{name} {counts[name]}" for name in PLACES)
