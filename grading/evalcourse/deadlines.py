"""Due dates, extensions and late penalties."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from evalcourse import stored
from evalcourse.course import Course
from evalcourse.errors import CourseError
from evalcourse.intake.register import Register
from evalcourse.lateness import NUMBER, SECONDS, Deadline, LatePolicy
from evalcourse.times import parse_deadline, read_timestamp

if TYPE_CHECKING:
    from nbgrader.api import Assignment, Gradebook

UNITS = {spelling: size for unit, size in SECONDS.items() for spelling in (unit, unit[0])}
DURATION = re.compile(rf"\+?({NUMBER}) ?({'|'.join(UNITS)})s?")


class Extension(BaseModel):
    until: datetime | None = None
    seconds: float = 0
    written: float | None = None  # what the gradebook was last given; a difference is an edit


class Terms(BaseModel):
    format: Literal[1] = 1
    due: datetime | None = None
    due_is_new: bool = False  # given by a flag, and not yet in the gradebook
    late_policy: str | None = None
    extensions: dict[str, Extension] = {}  # by the id as it was typed, oldest first


def _terms_path(course: Course, lesson_name: str) -> Path:
    return course.state / "deadlines" / f"{lesson_name}.json"


def set_deadline(
    course: Course,
    lesson_name: str,
    due: str | None,
    late_policy: str | None,
    extensions: list[str],
) -> None:
    """Remembers what is given and keeps the rest. One bad value changes nothing."""
    settings = course.settings(Deadline)
    zone = settings.zone
    LatePolicy.parse(settings.late_policy if late_policy is None else late_policy)
    if due is None and late_policy is None and not extensions:
        return
    terms = stored.load(Terms, _terms_path(course, lesson_name))
    if due is not None:
        terms.due = None if due.strip().lower() == "none" else parse_deadline(due, zone)
        terms.due_is_new = True
    if late_policy is not None:
        terms.late_policy = late_policy
    for text in extensions:
        student, extension = _parse_extension(text, zone)
        terms.extensions.pop(student, None)
        terms.extensions[student] = extension
    stored.save(terms, _terms_path(course, lesson_name))


def _parse_extension(text: str, zone: tzinfo | None) -> tuple[str, Extension]:
    student, _, value = (part.strip() for part in text.replace("＝", "=").rpartition("="))
    plain = unicodedata.normalize("NFKC", value).lower()
    if student and plain == "none":
        return student, Extension()
    if student and (found := DURATION.fullmatch(plain)):
        seconds = float(found[1]) * UNITS[found[2]]
        if seconds < 520 * SECONDS["week"]:
            return student, Extension(seconds=seconds)
    if student and ":" in plain:
        return student, Extension(until=parse_deadline(value, zone))
    raise CourseError(
        f'{text!r} is not an extension: write "ID=2d", "ID=36h" or "ID=2026-04-12 23:59 +09:00".'
    )


class Deadlines:
    """One lesson's terms, from our flags or from the gradebook, whichever was changed last."""

    def __init__(self, course: Course, lesson_name: str, gradebook: "Gradebook") -> None:
        self._course = course
        self._lesson_name = lesson_name
        self._terms = stored.load(Terms, _terms_path(course, lesson_name))
        self._times: dict[str, datetime | None] = {}
        self.late_policy = self._terms.late_policy or course.settings(Deadline).late_policy
        self._policy = LatePolicy.parse(self.late_policy)

        assignment = self._assignment(gradebook)
        self.due = self._terms.due
        if assignment and assignment.duedate and not self._terms.due_is_new:
            self.due = assignment.duedate.replace(tzinfo=UTC)

        self.unknown_extensions: list[str] = []  # ids that name nobody so far, perhaps mistyped
        self._granted: dict[str, Extension] = {}
        if self._terms.extensions:
            register = Register(course, gradebook)
            for typed, extension in self._terms.extensions.items():
                if (student := register.find(typed)) is None:
                    self.unknown_extensions.append(typed)
                self._granted[student or typed] = extension

        self._edited: dict[str, timedelta] = {}
        for row in assignment.submissions if assignment else []:
            granted = self._granted.get(row.student_id, Extension(written=0))
            if row.extension and granted.written not in (None, row.extension.total_seconds()):
                self._edited[row.student_id] = row.extension

    def _assignment(self, gradebook: "Gradebook") -> "Assignment | None":
        from nbgrader.api import Assignment

        return gradebook.db.query(Assignment).filter_by(name=self._lesson_name).one_or_none()

    def extension(self, student: str) -> timedelta:
        if student in self._edited:
            return self._edited[student]
        granted = self._granted.get(student, Extension())
        if granted.until and self.due:
            return max(granted.until - self.due, timedelta())
        return timedelta(seconds=granted.seconds)

    def submitted_at(self, student: str) -> datetime | None:
        if student not in self._times:
            folder = self._course.submitted / student / self._lesson_name
            self._times[student] = read_timestamp(folder)
        return self._times[student]

    def seconds_late(self, student: str) -> float:
        """0 where the time of submission is not known."""
        if self.due is None or (submitted := self.submitted_at(student)) is None:
            return 0.0
        return max((submitted - self.due - self.extension(student)).total_seconds(), 0.0)

    def cannot_judge(self, student: str) -> bool:
        """Whether a penalty might be due, if only the time of submission were known."""
        return bool(self.due and self._policy.amount) and self.submitted_at(student) is None

    def penalty(self, student: str, score: float, max_score: float) -> float:
        return max(min(self._policy.penalty(self.seconds_late(student), max_score), score), 0.0)

    def store_in_gradebook(self, gradebook: "Gradebook") -> None:
        if (assignment := self._assignment(gradebook)) is None:
            return
        assignment.duedate = _without_zone(self.due)
        for row in assignment.submissions:
            extension = self.extension(row.student_id)
            row.timestamp = _without_zone(self.submitted_at(row.student_id))
            row.extension = extension or None
            if row.student_id in self._granted and row.student_id not in self._edited:
                self._granted[row.student_id].written = extension.total_seconds()
        gradebook.db.commit()
        self._terms.due, self._terms.due_is_new = self.due, False
        stored.save(self._terms, _terms_path(self._course, self._lesson_name))


def load_deadlines(course: Course, lesson_name: str, gradebook: "Gradebook") -> Deadlines:
    return Deadlines(course, lesson_name, gradebook)


def _without_zone(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None
