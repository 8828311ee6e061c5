"""The only writer of scores. A submission's result appears whole or not at all.

The order is: the result is marked stale, then the gradebook is written in one transaction, then the
notebook, and last the new result. Whatever is interrupted is therefore graded again.
"""

import json
import shutil

from nbgrader import api
from sqlalchemy import select, update

from evalcourse.course import Course
from evalcourse.files import write_whole
from evalcourse.grader import Graded, answer_fingerprint
from evalcourse.inert import as_typed
from evalcourse.lesson import Lesson
from evalcourse.rebuild.reading import Unreadable, read_cells
from evalcourse.results import TIMESTAMP_FILE, Result, read_result, result_path

NO_RESPONSE = "No response."  # nbgrader's own words


class Recorder:
    def __init__(
        self, course: Course, lesson: Lesson, gradebook: api.Gradebook, notebook: api.Notebook
    ) -> None:
        self._course = course
        self._lesson = lesson
        self._session = gradebook.db
        self._assignment_id, self._notebook_id = notebook.assignment_id, notebook.id
        tasks = notebook.task_cells
        self._scored = {cell.id: cell.name for cell in [*notebook.grade_cells, *tasks]}
        self._commented = {cell.id: cell.name for cell in [*notebook.solution_cells, *tasks]}

    def record(self, student: str, graded: Graded) -> None:
        result = graded.result
        marker = result_path(self._course, student, self._lesson.name)
        previous = read_result(self._course, student, self._lesson.name)
        before = previous.answer_fingerprints if previous else self._answers_in_notebook(student)
        stale = Result(answer_fingerprints=before)
        write_whole(marker, stale.model_dump_json())

        self._write_gradebook(student, result, before)
        self._session.commit()

        notebook = marker.with_name(self._lesson.path.name)
        if graded.notebook is None:
            result.answer_fingerprints = before
            notebook.unlink(missing_ok=True)
        else:
            write_whole(notebook, json.dumps(graded.notebook, ensure_ascii=False))
        timestamp = self._course.submitted / student / self._lesson.name / TIMESTAMP_FILE
        if timestamp.is_file() and not timestamp.is_symlink():
            marker.with_name(TIMESTAMP_FILE).unlink(missing_ok=True)  # nbgrader's is read-only
            shutil.copyfile(timestamp, marker.with_name(TIMESTAMP_FILE))
        write_whole(marker, result.model_dump_json())

    def _answers_in_notebook(self, student: str) -> dict[str, str]:
        """What the marker saw, where nbgrader itself graded last and so left no result."""
        path = self._course.autograded / student / self._lesson.name / self._lesson.path.name
        try:
            texts = {cell.grade_id: cell.source for cell in read_cells(path, float("inf"))}
        except (FileNotFoundError, Unreadable):
            return {}
        return {
            exercise.grade_id: answer_fingerprint(as_typed(texts[exercise.answer_id]))
            for exercise in self._lesson.exercises()
            if exercise.answer_id in texts
        }

    def _write_gradebook(self, student: str, result: Result, before: dict[str, str]) -> None:
        if self._session.scalar(select(api.Student.id).filter_by(id=student)) is None:
            self._session.add(api.Student(id=student))
        submitted_id = self._submitted_notebook(student, create=not result.unreadable)
        if submitted_id is None:
            return
        outcomes = {outcome.grade_id: outcome for outcome in result.outcomes}
        for grade in self._rows(api.Grade, self._scored, submitted_id):
            name = self._scored[grade.cell_id]
            outcome = outcomes.get(name)
            grade.auto_score = outcome.score if outcome else None
            if outcome and grade.manual_score is None:
                grade.needs_manual_grade = outcome.score is None
            elif outcome and before.get(name) != result.answer_fingerprints[name]:
                grade.needs_manual_grade = True  # the mark stays, for the marker to confirm
        for comment in self._rows(api.Comment, self._commented, submitted_id):
            name = self._commented[comment.cell_id]
            blank = name in outcomes and outcomes[name].state == "not-attempted"
            comment.auto_comment = NO_RESPONSE if blank else None
        if result.unreadable or result.flags:
            notebooks = update(api.SubmittedNotebook).filter_by(id=submitted_id)
            self._session.execute(notebooks.values(flagged=True))

    def _submitted_notebook(self, student: str, create: bool) -> str | None:
        """Builds the rows by id: nbgrader's `add_submission` loads the whole class each time."""
        parent = {"assignment_id": self._assignment_id, "student_id": student}
        parent_id = self._find_or_add(api.SubmittedAssignment, parent, create)
        child = {"assignment_id": parent_id, "notebook_id": self._notebook_id}
        return parent_id and self._find_or_add(api.SubmittedNotebook, child, create)

    def _find_or_add(self, kind: type[api.Base], fields: dict, create: bool) -> str | None:
        found = self._session.scalar(select(kind.id).filter_by(**fields))
        if found is None and create:
            found = api.new_uuid()
            self._session.add(kind(id=found, **fields))
        return found

    def _rows(self, kind: type[api.Base], cells: dict[str, str], submitted_id: str) -> list:
        query = select(kind).filter_by(notebook_id=submitted_id).where(kind.cell_id.in_(cells))
        rows = list(self._session.scalars(query))
        missing = cells.keys() - {row.cell_id for row in rows}
        added = [
            kind(id=api.new_uuid(), cell_id=each, notebook_id=submitted_id) for each in missing
        ]
        self._session.add_all(added)
        return rows + added
