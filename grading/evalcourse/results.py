"""What grading found out about one submission, beyond the scores in the gradebook."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from coursekit.language import Message
from evalcourse.course import Course
from evalcourse.files import regular_files
from evalcourse.lesson import Lesson
from evalcourse.settings import Limits

RESULT_FILE = "result.json"
TIMESTAMP_FILE = "timestamp.txt"

State = Literal["right", "partly-right", "wrong", "not-attempted", "written"]


class Outcome(BaseModel):
    grade_id: str
    state: State  # "written" waits for a person's mark
    score: float | None
    answer: str = ""
    answer_is_code: bool = True
    mistake: str | None = None  # a stable id, where the mistake was recognised
    explanation: Message | None = None  # what that mistake is; one of `diagnosis`
    diagnosis: list[Message] = []


class Result(BaseModel):
    format: Literal[1] = 1
    submission: str = ""  # `submission_fingerprint` of what was graded
    rules: str = ""  # a fingerprint of the master, the limits and the grader
    language: str = "en"
    unreadable: Message | None = None
    repairs: list[str] = []
    flags: list[str] = []
    outcomes: list[Outcome] = []
    # By grade_id. Outlives an unreadable attempt, so that a changed answer is always noticed.
    answer_fingerprints: dict[str, str] = {}


def result_path(course: Course, student: str, lesson: str) -> Path:
    return course.autograded / student / lesson / RESULT_FILE


def read_result(course: Course, student: str, lesson: str) -> Result | None:
    """None where the submission is not graded yet, or was last graded by nbgrader itself."""
    try:
        return Result.model_validate_json(result_path(course, student, lesson).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def submission_fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in regular_files(folder):
        if path != folder / TIMESTAMP_FILE:
            digest.update(path.relative_to(folder).as_posix().encode(errors="replace"))
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def rules_fingerprint(course: Course, lesson: Lesson) -> str:
    """Changes with whatever could give the same submission another score."""
    limits = course.settings(Limits).trait_values(config=True)
    rules = [lesson.fingerprint, sorted(limits.items()), version("beyond-accuracy")]
    return hashlib.sha256(repr(rules).encode()).hexdigest()
