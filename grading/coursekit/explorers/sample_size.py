"""The number of positives against the width of recall's interval."""

from coursekit.explorers.controls import Slider, explore
from coursekit.figures.uncertainty import draw_bootstrap
from coursekit.language import tr


def explore_sample_size() -> None:
    explore(
        _render,
        positives=Slider(tr("Positives in the test set"), 20, 400, value=100, step=20),
        found_percent=Slider(tr("Positives found (%)"), 70, 100, value=80, step=5),
    )


def _render(positives: int, found_percent: int) -> dict[str, str]:
    return draw_bootstrap.render(positives * found_percent // 100, positives)
