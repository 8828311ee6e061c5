"""The `evalcourse` command. Each verb imports what it needs, so that help and errors come fast."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer
from typer import Argument, Option

from evalcourse import terminal
from evalcourse.course import Course
from evalcourse.errors import CourseError
from evalcourse.lab import run_lab
from evalcourse.lesson import Lesson
from evalcourse.terminal import say, warn

app = typer.Typer(
    help="Beyond Accuracy: study, hand out and grade the course in the current folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
TO_JUPYTERLAB = {"allow_extra_args": True, "ignore_unknown_options": True}


class Language(StrEnum):
    en = "en"
    ja = "ja"


LessonName = Annotated[str, Argument(metavar="LESSON", help="Its name, or just its number.")]
AnyLesson = Annotated[str | None, Argument(metavar="[LESSON]", help="All lessons if left out.")]
StudiedLanguage = Annotated[
    Language | None, Option(case_sensitive=False, help="Those that you have studied if left out.")
]


def _course() -> Course:
    return Course(Path.cwd())


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@app.command(context_settings=TO_JUPYTERLAB)
def study(
    context: typer.Context,
    lang: Annotated[Language, Option(case_sensitive=False)] = Language.en,
    launch: Annotated[bool, Option(help="Start JupyterLab, or only prepare the folder.")] = True,
) -> None:
    """Copy the lessons to work/ and open JupyterLab. Other options go to JupyterLab."""
    from evalcourse.learner.progress import catalog, measure
    from evalcourse.learner.start_page import START_PAGE, write_start_page
    from evalcourse.learner.workspace import Workspace

    workspace = Workspace(_course(), lang.value)
    for note in workspace.prepare():
        warn(note.plain(catalog(lang.value)))
    write_start_page(workspace, measure(workspace))
    say(_shown(workspace.folder / START_PAGE))
    if launch:
        page = f"/lab/tree/{START_PAGE}"
        run_lab(workspace.course, workspace.folder, page, lang.value, context.args)


@app.command()
def progress(lang: StudiedLanguage = None) -> None:
    """Grade your own notebooks, hidden tests too, and show what is left."""
    from evalcourse.learner.progress import HEADINGS, catalog, feedback_page, measure
    from evalcourse.learner.start_page import write_start_page
    from evalcourse.learner.workspace import studied

    for workspace in studied(_course(), lang and lang.value):
        words, standings = catalog(workspace.language), measure(workspace)
        write_start_page(workspace, standings)
        rows = [
            (s.lesson.title(workspace.language), s.time.plain(words), s.points, s.left.plain(words))
            for s in standings
        ]
        terminal.show_table([heading.plain(words) for heading in HEADINGS], rows)
        for standing in standings:
            for line in standing.explanations(workspace.language):
                say(line)
            if standing.result:
                say(_shown(feedback_page(workspace, standing.lesson)))


@app.command()
def solution(lesson: LessonName, lang: StudiedLanguage = None) -> None:
    """Put the worked notebook beside yours."""
    from evalcourse.learner.workspace import studied

    course = _course()
    chosen = course.lesson(lesson)
    for workspace in studied(course, lang and lang.value):
        say(_shown(workspace.put_solution(chosen)))


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make a course folder from the installed package."""
    from evalcourse.new_course import init_course

    init_course(folder)
    say(f"Made {folder}. Go there, then run `evalcourse study` or `evalcourse grade`.")


@app.command()
def release(
    lesson: AnyLesson = None,
    zip_folder: Annotated[
        Path | None, Option("--zip", metavar="DIR", help="Also write self-contained hand-outs.")
    ] = None,
) -> None:
    """Build the students' notebooks in release/, if the solutions pass their own tests."""
    from evalcourse.publishing import check_and_release

    course = _course()
    lessons = [course.lesson(lesson)] if lesson else course.lessons()
    with course.locked():
        for path in check_and_release(course, lessons, zip_folder, warn):
            say(_shown(path))


@app.command()
def grade(
    lesson: LessonName,
    path: Annotated[
        Path | None, Argument(metavar="[PATH]", help="A zip or folder to take in first.")
    ] = None,
    roster: Annotated[Path | None, Option(help="CSV, xlsx or the platform's own sheet.")] = None,
    due: Annotated[str | None, Option(help='Such as "2026-04-10 23:59 +09:00".')] = None,
    late_policy: Annotated[str | None, Option(help='Such as "10%/day, max 30%".')] = None,
    extension: Annotated[list[str] | None, Option(help='Such as "ID=2d"; may be repeated.')] = None,
    jobs: Annotated[int | None, Option(min=1, help="All cores if left out.")] = None,
    force: Annotated[bool, Option("--force", help="Grade unchanged submissions too.")] = False,
) -> None:
    """Grade submitted/, and write the gradebook, the feedback pages and the class report."""
    from evalcourse.batch import grade_submitted
    from evalcourse.deadlines import set_deadline
    from evalcourse.intake import refuse_mix_up

    course = _course()
    chosen = course.lesson(lesson)
    with course.locked():
        if path:
            refuse_mix_up(course, chosen, path)
        if due or late_policy or extension:
            set_deadline(course, chosen.name, due, late_policy, extension or [])
        if roster or path:
            _take_in(course, chosen, roster, path)
        if not course.submitters(chosen.name):
            raise CourseError(
                f"There is no folder {course.submitted.name}/<student>/{chosen.name}/ to grade: "
                f"name the platform's download, as in `evalcourse grade {lesson} download.zip`."
            )
        with terminal.ProgressBar() as bar:
            graded = grade_submitted(course, chosen, bar, jobs, force)
        unchanged = len(course.submitters(chosen.name)) - len(graded)
        say(f"Graded {len(graded)} now; {unchanged} unchanged.")
        _publish(course, chosen)


def _take_in(course: Course, lesson: Lesson, roster: Path | None, path: Path | None) -> None:
    from evalcourse.intake import import_roster, take_in

    for note in import_roster(course, roster, lesson) if roster else []:
        say(note)
    if path:
        report = take_in(course, lesson, path)
        say(f"Took in the work of {len(report.students)} students ({report.layout} layout).")
        for note in report.notes:
            warn(note)
        for file, reason in report.unplaced:
            warn(f"Not placed: {file}: {reason}")


def _publish(course: Course, lesson: Lesson) -> None:
    from evalcourse.report import publish
    from evalcourse.report.class_report import class_report_path

    terminal.show_summary(lesson.name, publish(course, lesson))
    say(f"Class report: {_shown(class_report_path(course, lesson.name))}")
    say(f"Feedback: {_shown(course.feedback / '<student>' / lesson.name)}{os.sep}")


@app.command(context_settings=TO_JUPYTERLAB)
def mark(context: typer.Context) -> None:
    """Open Formgrader for the written answers. Other options go to JupyterLab."""
    course = _course()
    graded = [lesson for lesson in course.lessons() if course.submitters(lesson.name)]
    if not graded:
        raise CourseError("There is nothing to mark yet: run `evalcourse grade LESSON` first.")
    only = f"/{quote(graded[0].name)}/{quote(graded[0].notebook_name)}" if len(graded) == 1 else ""
    run_lab(course, course.root, f"/formgrader/gradebook{only}", "en", context.args)
    with course.locked():
        for lesson in graded:
            _publish(course, lesson)


@app.command()
def export(
    lesson: AnyLesson = None,
    out: Annotated[Path | None, Option(help="A .csv or .xlsx file.")] = None,
    into: Annotated[Path | None, Option(help="The platform's sheet, to fill a copy of.")] = None,
    column: Annotated[str | None, Option(help="The column of that sheet to fill.")] = None,
    feedback_zip: Annotated[Path | None, Option(help="Pack the feedback pages here.")] = None,
) -> None:
    """Write the marks, and bring the feedback pages and the class report up to date."""
    from evalcourse.report.export import export as write_marks

    course = _course()
    lessons = [course.lesson(lesson)] if lesson else None
    with course.locked():
        for warning in write_marks(course, lessons, out, into, column, feedback_zip):
            warn(warning)
    for path in filter(None, (out, feedback_zip)):
        say(f"Wrote {path}")


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Make a small made-up class in a course folder of its own, and grade it."""
    from evalcourse.demo import run_demo

    with terminal.ProgressBar() as bar:
        course = run_demo(folder, bar, _publish)
    say(f"Marks: {_shown(course.root / 'marks.csv')}")
    say(f"To upload: {_shown(course.root / '<lesson>-upload.csv')} and <lesson>-feedback.zip")
    say(f"Every student is made up. To mark the rest, run `evalcourse mark` in {folder}.")


def main() -> None:
    try:
        app()
    except CourseError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"Could not use {error.filename or 'a file'} ({error.strerror or error}): check it.")


def _fail(sentence: str) -> None:
    terminal.errors.print(terminal.printable(sentence), style="red", soft_wrap=True)
    sys.exit(1)
