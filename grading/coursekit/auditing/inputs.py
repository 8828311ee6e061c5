"""Reads labels as people really hold them, and refuses what would give a misleading audit."""

import math
from numbers import Real
from typing import Any

import numpy as np

from coursekit.checking.values import describe
from coursekit.language import tr

MOST_LABELS_LISTED = 10


class AuditError(ValueError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return [str(self)]


def read_positives(y_true: Any, y_pred: Any, positive: Any) -> tuple[np.ndarray, np.ndarray]:
    """Whether each item is really positive, and whether it is predicted to be."""
    truth, guesses = _read_labels("y_true", y_true), _read_labels("y_pred", y_pred)
    if len(truth) != len(guesses):
        raise AuditError(
            tr(
                "`y_true` has {true} labels but `y_pred` has {pred}. "
                "Give one prediction for each true label, in the same order.",
                true=len(truth),
                pred=len(guesses),
            )
        )
    positive = _unwrapped(positive)
    _require_known(list(dict.fromkeys(truth)), list(dict.fromkeys(guesses)), positive)
    return np.array([t == positive for t in truth]), np.array([g == positive for g in guesses])


def require_settings(cost_fp: Any, cost_fn: Any, min_recall: Any) -> None:
    for name, cost in {"cost_fp": cost_fp, "cost_fn": cost_fn}.items():
        if not (_is_finite(cost) and cost > 0):
            raise AuditError(tr("`{name}` should be a number above 0, such as 10.", name=name))
    if min_recall is not None and not (_is_finite(min_recall) and 0 < min_recall <= 1):
        raise AuditError(tr("`min_recall` should be above 0 and at most 1: write 0.95 for 95%."))


def _read_labels(name: str, given: Any) -> list:
    # As objects, or NumPy would turn the numbers and gaps among strings into strings too.
    array = np.asarray(given, dtype=object)
    if array.ndim == 0 or array.size == 0:
        raise AuditError(
            tr("`{name}` should be a list or array of labels, such as `[0, 1, 1]`.", name=name)
        )
    if array.size != len(array):
        raise AuditError(
            tr(
                "`{name}` is a table of shape {shape}, but should hold one label for each item. "
                "If it is from `predict_proba`, apply a threshold to the positive class's column.",
                name=name,
                shape=array.shape,
            )
        )
    labels = [_unwrapped(label) for label in array.flat]
    for position, label in enumerate(labels):
        _require_label(name, position, label)
    return labels


def _require_label(name: str, position: int, label: Any) -> None:
    if not (label.strip() if isinstance(label, str) else _is_finite(label)):
        raise AuditError(
            tr(
                "`{name}` holds `{value}` at position {position}, which is not a label. "
                "Fill it in, or drop that item from both inputs.",
                name=name,
                value=describe(label),
                position=position,
            )
        )
    if not isinstance(label, str) and label % 1:
        raise AuditError(
            tr(
                "`{name}` holds `{value}`, which looks like a score and not a label. "
                "`y_true` takes the true classes, and `y_pred` the classes that a threshold gives, "
                "such as `scores >= 0.5`.",
                name=name,
                value=describe(label),
            )
        )


def _require_known(classes: list, predicted: list, positive: Any) -> None:
    listed = describe(classes[:MOST_LABELS_LISTED]) + "…" * (len(classes) > MOST_LABELS_LISTED)
    if not isinstance(positive, str | Real) or positive not in classes:
        raise AuditError(
            tr(
                "The positive label `{positive}` is not in `y_true`, which holds `{labels}`. "
                "Set `positive` to the label of the class that you are looking for.",
                positive=describe(positive),
                labels=listed,
            )
        )
    if len(classes) == 1:
        raise AuditError(
            tr("`y_true` holds only positives. Add negatives, or false alarms cannot be counted.")
        )
    known = set(classes)
    if strangers := [label for label in predicted if label not in known]:
        raise AuditError(
            tr(
                "`y_pred` holds `{value}`, but `y_true` holds only `{labels}`. Write the labels "
                "the same way in both, or make both True for a positive and False otherwise.",
                value=describe(strangers[0]),
                labels=listed,
            )
        )


def _unwrapped(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
