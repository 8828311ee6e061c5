"""Handwritten digits, as pictures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.figures.style import BLUE, PALE, WIDTH, Drawing, Picture, new_figure
from coursekit.language import tr


def paint_digit(axes: Axes, pixels: ArrayLike, caption: str = "", frame: str = PALE) -> None:
    axes.imshow(np.reshape(pixels, (8, 8)), cmap="gray_r", vmin=0)
    axes.set(xticks=[], yticks=[], xlabel=caption)
    for spine in axes.spines.values():
        spine.set(visible=True, color=frame, linewidth=1 if frame == PALE else 2.5)


@Drawing
def draw_digits(
    images: np.ndarray,
    captions: Sequence,
    title: str,
    framed: ArrayLike = False,
    colour: str = BLUE,
) -> Picture:
    """Rows of up to ten images, each with a caption; those that are `framed` stand out."""
    columns = min(len(images), 10)
    rows = -(-len(images) // columns)
    figure = new_figure(height=rows * (WIDTH / columns + 0.25) + 0.3)
    figure.suptitle(title, x=0.01, ha="left", size=11)
    frames = np.broadcast_to(np.asarray(framed), len(images))
    for index, (pixels, caption) in enumerate(zip(images, captions, strict=True)):
        axes = figure.add_subplot(rows, columns, index + 1)
        paint_digit(axes, pixels, str(caption), colour if frames[index] else PALE)
    alt = tr(
        "{title}: {count} handwritten digits of 8 by 8 pixels.", title=title, count=len(images)
    )
    return Picture(figure, alt)
