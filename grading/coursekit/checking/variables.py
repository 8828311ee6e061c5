"""Judges answers that are values: a number, an option, or data that the learner builds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.checking.diagnosis import PERCENT, Mistake
from coursekit.checking.values import (
    as_option,
    describe,
    has_undefined_number,
    is_number,
    plain,
    same,
)
from coursekit.checking.verdict import Concluded, Verdict, not_attempted
from coursekit.language import Message, message


@dataclass(frozen=True)
class Given:
    value: Any
    within: float = 0

    def matches(self, value: Any) -> bool:
        if isinstance(value, str):
            return isinstance(self.value, str) and as_option(self.value) == as_option(value)
        return same(self.value, value, self.within)


def require_attempted(answers: dict[str, Any]) -> None:
    blank = [name for name, value in answers.items() if value is ... or value is None]
    if len(blank) == len(answers):
        raise Concluded(not_attempted())
    if blank:
        raise _wrong_form(message("`{name}` has no answer yet.", name=blank[0]))


def read_number(name: str, answer: Any, between: tuple[float, float] | None) -> float:
    value = plain(answer)
    if not is_number(value) or isinstance(value, bool) or has_undefined_number(value):
        text = message(
            "`{name}` is `{value}`. It should be one number, such as `0.25` or `1 / 4`, "
            "with a point for decimals and without quotes.",
            name=name,
            value=describe(value),
        )
        raise _wrong_form(text)
    if between is not None and not between[0] <= value <= between[1]:
        text = message(
            "`{name}` is `{value}`, but it must lie between {low} and {high}.",
            name=name,
            value=describe(value),
            low=between[0],
            high=between[1],
        )
        percent = message("If that is a percentage, divide it by 100.")
        raise _wrong_form(text, *[percent] * (between[1] == 1 < value <= 100))
    return value


def read_option(name: str, answer: Any, options: Sequence[str]) -> str:
    value = plain(answer)
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    spelled = {as_option(option): option for option in options}
    if not isinstance(value, str) or as_option(value) not in spelled:
        text = message(
            "`{name}` is `{value}`. It should be one of `{options}`, with the quotes.",
            name=name,
            value=describe(value),
            options=", ".join(f'"{option}"' for option in options),
        )
        raise _wrong_form(text)
    return spelled[as_option(value)]


def read_array(name: str, answer: Any, ndim: int, allowed: Sequence | None) -> np.ndarray:
    value = plain(answer)
    try:
        array = np.array(value)
    except ValueError:
        array = np.array(None)
    if (
        array.ndim != ndim
        or not array.size
        or array.dtype.kind not in "biuf"
        or has_undefined_number(value)
    ):
        flat = message("`{name}` should be a list of numbers, such as `[0, 1, 1]`.", name=name)
        nested = message(
            "`{name}` should be a list of equally long rows, such as `[[1, 2], [3, 4]]`.", name=name
        )
        raise _wrong_form(flat if ndim == 1 else nested)
    if allowed is not None and not np.isin(array, allowed).all():
        listed = describe(list(allowed))
        raise _wrong_form(
            message("`{name}` may hold only the values `{allowed}`.", name=name, allowed=listed)
        )
    return array.astype(int) if array.dtype.kind == "b" else array


def compare(given: dict[str, Given], expected: dict[str, Any], mistakes: list[Mistake]) -> None:
    """The expected values are never shown: for a single number or option, that is the solution."""
    wrong = [name for name in expected if not given[name].matches(expected[name])]
    if not wrong:
        return
    lines: list[Message] = []
    made: list[Mistake] = []
    for name in wrong:
        value = describe(given[name].value)
        lines.append(message("`{name} = {value}` is not the answer.", name=name, value=value))
        known = [mistake for mistake in mistakes if _explains(mistake, name, given)]
        for mistake in known or _common_slips(given[name], expected[name]):
            if mistake.explanation not in lines:
                lines.append(mistake.explanation)
                made.append(mistake)
    named = (made[0].id, made[0].explanation) if made else ()
    raise Concluded(Verdict("wrong", lines, *named))


def _explains(mistake: Mistake, name: str, given: dict[str, Given]) -> bool:
    values = by_name(mistake.gives, given)
    return name in values and all(given[key].matches(value) for key, value in values.items())


def _common_slips(given: Given, expected: Any) -> list[Mistake]:
    if not isinstance(expected, float):
        return []
    if 0 < expected < 1 and same(given.value, 100 * expected, 100 * given.within):
        return [Mistake("percent-for-fraction", None, PERCENT)]
    # To one decimal, a wrong answer would too often agree by chance.
    if same(given.value, round(expected, 2)):
        advice = message("You rounded too far. Give three decimals, or the calculation itself.")
        return [Mistake("rounded-early", None, advice)]
    return []


def by_name(value: Any, given: dict[str, Given]) -> dict[str, Any]:
    """A bare value belongs to the exercise's first variable."""
    return value if isinstance(value, dict) else {next(iter(given)): value}


def _wrong_form(*lines: Message) -> Concluded:
    return Concluded(Verdict("wrong", list(lines)))
