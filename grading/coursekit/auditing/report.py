"""Shows the audit: the matrix, the rates with their intervals, the baselines and the findings."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix

from coursekit.auditing.inputs import read_positives, require_settings
from coursekit.figures.matrix import draw_matrix
from coursekit.figures.uncertainty import bootstrap_limits, describe_limits, wilson_limits
from coursekit.language import tr
from coursekit.tables import show_table

NO_INTERVAL = "–"


def audit(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    positive: object,
    *,
    cost_fp: float = 1,
    cost_fn: float = 1,
    min_recall: float | None = None,
) -> None:
    """Audits predicted labels. Every label other than `positive` counts as negative."""
    truth, flagged = read_positives(y_true, y_pred, positive)
    require_settings(cost_fp, cost_fn, min_recall)
    classes = [tr("negative"), tr("positive")]
    print(tr("Positive class: {label}. Every other label counts as negative.", label=positive))
    draw_matrix(confusion_matrix(truth, flagged), classes)
    _show_rates(truth, flagged)
    model_cost, *baseline_costs = _show_costs(truth, flagged, cost_fp, cost_fn)
    if all(model_cost < cost and not np.isclose(model_cost / cost, 1) for cost in baseline_costs):
        print(tr("On these items, the model costs less than either baseline."))
    else:
        print(tr("On these items, the model does not beat the cheaper baseline."))
    if min_recall is not None:
        print(_recall_finding(flagged[truth], min_recall))


def _show_rates(truth: np.ndarray, flagged: np.ndarray) -> None:
    everyone = np.ones_like(truth)
    groups = {
        tr("Recall"): truth,
        tr("Precision"): flagged,
        tr("Specificity"): ~truth,
        tr("Negative predictive value"): ~flagged,
        tr("Accuracy"): everyone,
    }
    right = truth == flagged
    show_table(
        [tr("Metric"), tr("Counted"), tr("Rate"), tr("95% bootstrap"), tr("95% Wilson")],
        [[name, *_rate_with_intervals(right[group])] for name, group in groups.items()],
    )


def _rate_with_intervals(right: np.ndarray) -> list[object]:
    count, total = int(right.sum()), len(right)
    if total == 0:
        return ["0/0", 0.0, NO_INTERVAL, NO_INTERVAL]
    intervals = bootstrap_limits(count, total), wilson_limits(count, total)
    return [f"{count}/{total}", right.mean(), *map(describe_limits, intervals)]


def _show_costs(
    truth: np.ndarray, flagged: np.ndarray, cost_fp: float, cost_fn: float
) -> list[float]:
    predictions = {
        tr("The model"): flagged,
        tr("Flag nothing"): np.zeros_like(truth),
        tr("Flag everything"): np.ones_like(truth),
    }
    prices = np.array([[0, cost_fp], [cost_fn, 0]], dtype=float)
    matrices = [confusion_matrix(truth, each) for each in predictions.values()]
    costs = [float(np.vdot(matrix, prices)) for matrix in matrices]
    show_table(
        ["", tr("Misses"), tr("False alarms"), tr("Total cost")],
        [
            [name, matrix[1, 0], matrix[0, 1], f"{cost:,.12g}"]
            for name, matrix, cost in zip(predictions, matrices, costs, strict=True)
        ],
    )
    return costs


def _recall_finding(found: np.ndarray, min_recall: float) -> str:
    # Wilson's, because the bootstrap's interval shrinks to a point when nothing is missed.
    low, high = wilson_limits(int(found.sum()), len(found))
    if low >= min_recall:
        return tr("Recall meets {required}: its whole Wilson interval does.", required=min_recall)
    if high < min_recall and not found.all():
        return tr(
            "Recall falls short of {required}: its whole Wilson interval does.", required=min_recall
        )
    return tr(
        "These items cannot settle whether recall meets {required}, "
        "which lies within its Wilson interval.",
        required=min_recall,
    )
