"""Checks that tell a learner why an answer is wrong."""

import builtins
import os
from collections.abc import Callable
from types import FunctionType

import numpy as np

from coursekit.checking.exercise import Exercise
from coursekit.checking.verdict import CheckFailed, Concluded, Verdict, not_attempted, show
from coursekit.language import message, tr

# nbgrader sets this. A learner gets a calm message; a grader needs the cell to fail.
BEING_GRADED = os.environ.get("NBGRADER_EXECUTION") in {"autograde", "validate"}

Body = Callable[[Exercise], None]


def check(name: str) -> Callable[[Body], None]:
    """Runs the decorated function at once, as the check of a graded exercise."""

    def run(body: Body) -> None:
        verdict = judge(name, body)
        show(verdict)
        if BEING_GRADED and verdict.state not in {"right", "noted"}:
            raise CheckFailed(verdict)

    return run


def practice(name: str) -> Callable[[Body], None]:
    """Like `check`, for a question without points: it never fails its cell."""
    return lambda body: show(judge(name, body))


def judge(name: str, body: Body) -> Verdict:
    exercise = Exercise(name)
    try:
        _with_clean_globals(body)(exercise)
        return exercise.conclude()
    except Concluded as concluded:
        return concluded.verdict
    except NameError as error:
        text = message(
            "`{name}` is not defined. Run the cell with your answer first, "
            "and keep the name that it came with.",
            name=error.name,
        )
        return not_attempted(text)
    except MemoryError:
        raise
    except Exception as error:
        text = message(
            "The check could not use your answer ({error}). "
            "Compare its form with what the exercise asks for.",
            error=f"{type(error).__name__}: {error}"[:200],
        )
        return Verdict("wrong", [text])


def _with_clean_globals(body: Body) -> Body:
    """A learner's `sum = 0` or `np = 3` elsewhere in the notebook must not break this check."""
    assert isinstance(body, FunctionType)
    names = {key: value for key, value in body.__globals__.items() if key not in vars(builtins)}
    names |= {"__name__": "__check__", "__builtins__": builtins, "np": np, "tr": tr}
    return FunctionType(body.__code__, names, closure=body.__closure__)
