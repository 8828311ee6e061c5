"""The four cells of a confusion matrix, with every rate live."""

from coursekit.explorers.controls import Slider, explore
from coursekit.figures.outcomes import Counts, draw_summary
from coursekit.language import tr

MOST = 300


def explore_outcomes(counts: Counts) -> None:
    labels = {
        "TP": tr("TP: cats found"),
        "FN": tr("FN: cats missed"),
        "FP": tr("FP: false alarms"),
        "TN": tr("TN: rightly passed over"),
    }
    sliders = {name: Slider(label, 0, MOST, counts[name], step=5) for name, label in labels.items()}
    explore(lambda **moved: draw_summary.render(moved), **sliders)
