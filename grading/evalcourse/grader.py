"""Rebuilds, runs and scores one submission at a time, for any number of threads."""

import hashlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from coursekit.language import TRANSLATION_FILE, message
from evalcourse import scoring
from evalcourse.course import Course
from evalcourse.errors import CourseError
from evalcourse.files import regular_files
from evalcourse.lesson import Lesson
from evalcourse.rebuild.assembly import rebuild
from evalcourse.rebuild.choosing import Chooser, Chosen
from evalcourse.rebuild.notebook import Rebuilt
from evalcourse.rebuild.reading import Unreadable, cells_of
from evalcourse.rebuild.shadowing import without_shadowing
from evalcourse.rebuild.template import Template
from evalcourse.results import Result
from evalcourse.run.master_code import master_requests
from evalcourse.run.runner import Runner
from evalcourse.run.workers import Interrupted, Workers
from evalcourse.settings import MEGABYTE, Edition, Limits

MOST_OWN_FILES = 200


@dataclass
class Graded:
    result: Result
    notebook: dict[str, Any] | None  # None where the submission is unreadable

    @property
    def score(self) -> float:
        return sum(outcome.score or 0 for outcome in self.result.outcomes)


class Grader:
    def __init__(self, course: Course, lesson: Lesson, workers: Workers) -> None:
        self.template = Template(lesson, course.config)
        self._lesson = lesson
        self._limits = course.settings(Limits)
        self._usual_language = course.settings(Edition).language
        self._chooser = Chooser(course, self.template)
        self._runner = Runner(workers, self._limits, master_requests(self.template))
        self._data = {p.relative_to(lesson.folder).as_posix(): p for p in lesson.data_files}

    def check_master(self) -> None:
        """A test that the solution itself fails would give a whole class a silent zero."""
        solved = rebuild(self.template, cells_of(self._lesson.master, self._lesson.path.name))
        run = self._runner.run(solved.steps, self._data)
        for step in solved.steps:
            if step.slot and step.runs and step.role in {"teaching", "answer", "test"}:
                stopped = (
                    scoring.STOPPED_BRIEFLY[run.stopped[step]] if step in run.stopped else None
                )
                failure = run.replies[step].failure if step in run.replies else None
                if stopped or (failure and step.role == "test"):
                    first = next((r.failure for r in run.replies.values() if r.failure), failure)
                    cause = stopped or "fails (" + " ".join(str(first).split())[:200] + ")"
                    raise CourseError(
                        f"With the master's own solutions, cell {step.name} "
                        f"of {self._lesson.name} {cause}: mend the master, or change c.Limits."
                    )

    def grade(self, path: Path) -> Graded:
        """Grades a notebook, or the right one in a folder. Nothing handed in makes this raise."""
        try:
            return self._grade(
                (self._chooser.choose if path.is_dir() else self._chooser.read)(path)
            )
        except Unreadable as problem:
            reason = problem.reason
        except (CourseError, Interrupted):
            raise
        except Exception as error:
            reason = message("The grader could not handle it ({error}).", error=repr(error)[:200])
        return Graded(Result(unreadable=reason, language=self._usual_language), None)

    def _grade(self, chosen: Chosen) -> Graded:
        files = self._own_files(chosen) | self._data
        rebuilt = chosen.rebuilt
        graded = self._score(rebuilt, files)
        if rivals := scoring.lost_answers(rebuilt, graded.result.outcomes) & rebuilt.rivals:
            other = rebuild(self.template, chosen.cells, prefer_own=rivals)
            other.repairs[:0], other.flags[:0] = rebuilt.repairs, rebuilt.flags
            if (second := self._score(other, files)).score > graded.score:
                rebuilt, graded = other, second
        in_trouble = graded.result.flags or scoring.lost_answers(rebuilt, graded.result.outcomes)
        if in_trouble and (tidied := without_shadowing(rebuilt)):
            return self._better(graded, self._score(tidied, files))
        return graded

    @staticmethod
    def _better(first: Graded, tidied: Graded) -> Graded:
        """Leaving a line out may mend the lesson's cells; it does not undo what the line tried."""
        mended = set(first.result.flags) - set(tidied.result.flags)
        tried = sorted(flag for flag in mended if not flag.startswith(scoring.LESSON_FAILED))
        tidied.result.flags += tried
        gains = (tidied.score, -len(tidied.result.flags)) > (first.score, -len(first.result.flags))
        return tidied if gains else first

    def _score(self, rebuilt: Rebuilt, files: dict[str, Path]) -> Graded:
        run = self._runner.run(rebuilt.steps, files)
        outcomes = scoring.outcomes(rebuilt, run)
        repairs, flags = scoring.incidents(rebuilt, run, scoring.lost_answers(rebuilt, outcomes))
        result = Result(
            language=rebuilt.language,
            repairs=list(dict.fromkeys(rebuilt.repairs + repairs)),
            flags=list(dict.fromkeys(rebuilt.flags + flags)),
            outcomes=outcomes,
            answer_fingerprints={
                each.grade_id: answer_fingerprint(each.answer) for each in outcomes
            },
        )
        return Graded(result, rebuilt.as_json(scoring.cell_outputs(run)))

    def _own_files(self, chosen: Chosen) -> dict[str, Path]:
        """What the student keeps beside the notebook, such as a module of their own."""
        folder = chosen.path.parent
        taken = {name.split("/")[0] for name in self._data} | {"coursekit", TRANSLATION_FILE}
        named = ((path.relative_to(folder), path) for path in regular_files(folder))
        wanted = (
            (name.as_posix(), path)
            for name, path in named
            if name.parts[0] not in taken and path.suffix != ".ipynb"
        )
        files: dict[str, Path] = {}
        room = self._limits.file_mb * MEGABYTE
        by_size = sorted(
            islice(wanted, MOST_OWN_FILES + 1), key=lambda each: each[1].stat().st_size
        )
        for name, path in by_size:
            room -= path.stat().st_size
            if room < 0 or len(files) == MOST_OWN_FILES:
                chosen.rebuilt.flags.append(f"Its files pass the limits; {name} was left out.")
                break
            files[name] = path
        return files


def answer_fingerprint(answer: str) -> str:
    return hashlib.sha256(" ".join(answer.split()).encode()).hexdigest()[:16]
