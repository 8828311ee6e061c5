"""What a lesson's author writes a check with."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from coursekit.checking import variables
from coursekit.checking.diagnosis import Mistake
from coursekit.checking.functions import Case, FunctionAnswer
from coursekit.checking.values import TOLERANCE
from coursekit.checking.variables import Given
from coursekit.checking.verdict import Concluded, Verdict, named
from coursekit.language import Message, as_message, message, tr
from coursekit.sealing import unseal


class Exercise:
    def __init__(self, name: str) -> None:
        self._name = name
        self._function: FunctionAnswer | None = None
        self._examples: list[Case] = []
        self._mistakes: list[Mistake] = []
        self._given: dict[str, Given] = {}
        self._expected: dict[str, Any] = {}
        self._praise: list[Message] = []
        self._judged = False

    def function(self, answer: Any, *, by_hand: bool = False, within: float = TOLERANCE) -> None:
        """The answer is a function. `by_hand` refuses one that calls `sklearn.metrics`."""
        self._function = FunctionAnswer(self._name, answer, by_hand, within)

    def example(self, *arguments: Any, gives: Any) -> None:
        """One input and its result. Put the smallest first: the first failure is the one shown."""
        self._examples.append((arguments, gives))

    def agrees_with(self, reference: Callable, *, on: Iterable[Sequence]) -> None:
        """The function must give what `reference` gives on each tuple of arguments."""
        answer = self._after_examples()
        self._judged = True
        answer.try_unseen([(arguments, reference(*arguments)) for arguments in on])

    def call(self, *arguments: Any) -> Any:
        """Calls the function on a copy of `arguments`, for a result that `require` will judge."""
        return self._after_examples().call(arguments)

    def number(
        self, *, within: float = 0.001, between: tuple[float, float] | None = None, **answers: Any
    ) -> None:
        """Each named answer is a number, right if it lies `within` this much of the truth."""
        variables.require_attempted(answers)
        for name, answer in answers.items():
            self._given[name] = Given(variables.read_number(name, answer, between), within)

    def choice(self, options: Sequence[str], /, **answers: Any) -> None:
        """Each named answer is one of `options`: a string of letters, or a list of words."""
        variables.require_attempted(answers)
        for name, answer in answers.items():
            self._given[name] = Given(variables.read_option(name, answer, options))

    def equals(self, value: Any) -> None:
        """The right number or option; a dict by name where there are several."""
        self._expected |= variables.by_name(value, self._given)
        self._judged = True

    def arrays(
        self, *, ndim: int = 1, allowed: Sequence | None = None, **answers: Any
    ) -> list[np.ndarray]:
        """Each named answer is data that the learner built, for `require` to judge."""
        variables.require_attempted(answers)
        return [variables.read_array(key, value, ndim, allowed) for key, value in answers.items()]

    def require(self, condition: object, mistake: str | None = None, *, say: str) -> None:
        self._judged = True
        if not condition:
            raise Concluded(named(mistake, as_message(say)))

    def mistake(self, mistake: str, *, gives: Any, say: str) -> None:
        """A known wrong answer. For a function, `gives` lists its result on each example."""
        self._mistakes.append(Mistake(mistake, gives, as_message(say)))

    def when_right(self, say: str) -> None:
        self._praise.append(as_message(say))

    def unseal(self, sealed: str) -> None:
        """Runs the lines of a practice question that the release has packed out of sight."""
        exec(unseal(sealed), {"exercise": self, "tr": tr})

    def conclude(self) -> Verdict:
        if self._function is not None:
            self._after_examples()
        variables.compare(self._given, self._expected, self._mistakes)
        if self._judged:
            return Verdict("right", self._praise)
        note = message(
            "It has the right form. Whether it is right shows in your feedback or, "
            "if you study alone, when you check your progress on the start page."
        )
        return Verdict("noted", [note])

    def _after_examples(self) -> FunctionAnswer:
        assert self._function is not None, "call exercise.function first"
        if self._examples:
            examples, self._examples = self._examples, []
            self._judged = True
            self._function.try_examples(examples, self._mistakes)
        return self._function
