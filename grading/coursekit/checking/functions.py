"""Judges an answer that is a function."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from coursekit.checking.diagnosis import COMMON, Mistake, diagnose, evidence
from coursekit.checking.trial import Trial, as_lists_and_arrays, attempt, is_untouched
from coursekit.checking.verdict import Concluded, Verdict, named, not_attempted
from coursekit.language import message

Case = tuple[Sequence, Any]  # the arguments, and the expected result


class FunctionAnswer:
    def __init__(self, name: str, function: Any, by_hand: bool, within: float) -> None:
        if not callable(function):
            text = message(
                "`{name}` should be a function, but the name now stands for something else. "
                "Did a later line assign to it? Rename that variable and run your answer again.",
                name=name,
            )
            raise Concluded(named("name-reused", text))
        if is_untouched(function):
            raise Concluded(not_attempted())
        own_name = getattr(function, "__name__", "")
        self._name = own_name if own_name.isidentifier() else name
        self._function = function
        self._by_hand = by_hand
        self._within = within
        self._tried: list[list[Trial]] = []

    def try_examples(self, cases: Iterable[Case], mistakes: list[Mistake]) -> None:
        if not self._passes(cases):
            raise Concluded(diagnose(self._name, self._function, self._tried, mistakes))

    def try_unseen(self, cases: Iterable[Case]) -> None:
        # Shortest first, so that the one input which the learner gets to see is a small one.
        if not self._passes(sorted(cases, key=lambda case: len(repr(case[0])))):
            verdict = diagnose(self._name, self._function, self._tried, [])
            note = message("Your function passes the visible examples, but not every other input.")
            verdict.diagnosis.insert(0, note)
            raise Concluded(verdict)

    def call(self, arguments: tuple) -> Any:
        trial = self._attempt(arguments, None)
        if trial.error is not None:
            raise Concluded(Verdict("wrong", evidence(self._name, self._function, trial)))
        if trial.returned is None:
            mistake = "prints-not-returns" if trial.printed else "returns-nothing"
            raise Concluded(named(mistake, COMMON[mistake]))
        # Reading a generator has used it up.
        return trial.got if isinstance(trial.returned, Iterator) else trial.returned

    def _passes(self, cases: Iterable[Case]) -> bool:
        for arguments, expected in cases:
            forms = as_lists_and_arrays(arguments)
            self._tried.append([self._attempt(form, expected) for form in forms])
        return all(trial.passed for example in self._tried for trial in example)

    def _attempt(self, arguments: tuple, expected: Any) -> Trial:
        trial = attempt(self._function, arguments, expected, self._within)
        if isinstance(trial.error, NotImplementedError):
            raise Concluded(not_attempted())
        if self._by_hand and trial.called_metrics:
            raise Concluded(named("library-call", COMMON["library-call"]))
        return trial
