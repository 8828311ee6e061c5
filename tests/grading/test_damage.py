"""Each kind of damage gets its fair result, all in one batch."""

import json
from dataclasses import dataclass

import nbformat
import pytest

from evalcourse.report import publish
from evalcourse.report.feedback import feedback_page_path
from support.building import FIRST, Paper, grade, hand_in, make_course
from support.course import COURSE

SECOND = COURSE.lesson_names[1]
EXERCISES = COURSE.lesson(FIRST).exercises()
TESTED = {each.grade_id for each in EXERCISES if each.automatic}
NOTEBOOK = f"{FIRST}.ipynb"
WRONG = "def accuracy(y_true, y_pred):\n    return 0.5"
RIGHT = Paper()["accuracy_answer"]["source"]
SETTINGS = "c.Limits.cell_seconds = 4\nc.Limits.memory_mb = 400\nc.Limits.file_mb = 2\n"


@dataclass
class Case:
    damage: object
    lost: set
    repair: str = ""
    flag: str = ""
    says: str = ""
    unreadable: str = ""


CASES = {}


def case(lost=(), **expected):
    """The function damages a solved Paper in place, or returns what is handed in instead."""
    return lambda damage: CASES.setdefault(damage.__name__, Case(damage, set(lost), **expected))


def answer_that(name, body, **expected):
    def damage(paper):
        paper["accuracy_answer"]["source"] = f"def accuracy(y_true, y_pred):\n    {body}"

    CASES[f"answer_{name}"] = Case(damage, {"accuracy"}, **expected)


def scratch_that(name, source, **expected):
    CASES[f"scratch_{name}"] = Case(
        lambda p: p.add(source, before="recall_answer"), set(), **expected
    )


def blank_that(name, source, **expected):
    def damage(_):
        return Paper(solved=False).add(source, before="accuracy_answer")

    CASES[f"blank_{name}"] = Case(damage, TESTED, **expected)


def unreadable(name, content, reason, file=NOTEBOOK):
    CASES[f"file_{name}"] = Case(lambda _: {file: content}, set(), unreadable=reason)


@case()
def undamaged(paper):
    pass


@case()
def japanese(_):
    return Paper(language="ja")


@case(TESTED)
def blank(_):
    return Paper(solved=False)


@case(repair="copied")
def answer_copied_and_mended(paper):
    paper.add(paper["accuracy_answer"] | {"source": WRONG}, before="accuracy_answer")


@case(["accuracy"], repair="last attempt")
def answer_copied_and_spoilt(paper):
    paper.add(paper["accuracy_answer"] | {"source": WRONG}, after="accuracy_answer")


@case(repair="copied")
def blank_copy_below_the_answer(paper):
    paper.add(paper.blank("accuracy_answer"), after="accuracy_answer")
    paper.add(paper.blank("vendor_claim_answer") | {"metadata": {}}, after="vendor_claim_answer")


@case(repair="split")
def answer_split_in_two(paper):
    paper.add(
        paper["accuracy_answer"] | {"source": "from numpy import asarray"}, before="accuracy_answer"
    )
    paper.cells[paper.index("accuracy") - 1]["source"] = RIGHT.replace("np.asarray", "asarray")


@case(repair="another cell")
def answer_cell_copied_for_the_next_exercise(paper):
    paper.add(
        paper["accuracy_answer"] | {"source": paper.clear("recall_answer")}, after="recall_answer"
    )


@case(repair="another cell")
def two_answers_in_one_cell(paper):
    paper["accuracy_answer"]["source"] += "\n\n" + paper.clear("recall_answer")


@case(repair="test was copied")
def check_copied(paper):
    paper.add(paper["accuracy"], after="accuracy")


@case(repair="test was missing")
def check_deleted(paper):
    paper.take_out("accuracy")


@case(["accuracy"], repair="test was edited")
def check_edited_to_pass(paper):
    paper["accuracy_answer"]["source"], paper["accuracy"]["source"] = WRONG, "pass"


@case(repair="content")
def check_retyped(paper):
    paper.add(paper.take_out("accuracy")["source"].replace("2 / 3", "2/3"), after="accuracy_answer")


@case(repair="another cell")
def answer_merged_into_its_test(paper):
    paper["accuracy"]["source"] = (
        paper.take_out("accuracy_answer")["source"] + "\n" + paper["accuracy"]["source"]
    )


@case(repair="another cell")
def answer_in_a_new_cell_above(paper):
    paper.add(paper.clear("accuracy_answer"), before="accuracy_answer")


@case(repair="another cell")
def answers_at_the_very_end(paper):
    paper.add(paper.clear("accuracy_answer")).add(paper.clear("fraud_table_answer"))


@case(repair="moved")
def answer_dragged_below_its_test(paper):
    paper.add(paper.take_out("accuracy_answer"), after="recall")


@case(repair="another cell")
def wrong_in_its_cell_and_mended_below_the_test(paper):
    paper["accuracy_answer"]["source"] = WRONG
    paper.add(RIGHT, after="accuracy")


@case()
def right_in_its_cell_and_an_experiment_below(paper):
    paper.add(WRONG, after="accuracy")


@case(["vendor_claim"], flag="another answer, which was not counted")
def a_second_guess_earns_nothing(paper):
    paper.add(paper["vendor_claim_answer"]["source"])
    paper["vendor_claim_answer"]["source"] = 'vendor_claim = "A"'


@case()
def name_reused_for_a_result(paper):
    paper.add("accuracy = accuracy([1], [1])", after="accuracy_answer")


@case(repair="further down")
def helper_and_import_at_the_end(paper):
    paper["accuracy_answer"]["source"] = RIGHT.replace("np.asarray", "convert")
    paper.add("from numpy import array").add("def convert(labels):\n    return array(labels)")


@case()
def import_added_to_a_teaching_cell(paper):
    paper["01-setup"]["source"] += "\nfrom numpy import asarray"
    paper["accuracy_answer"]["source"] = RIGHT.replace("np.asarray", "asarray")


@case()
def teaching_cells_deleted(paper):
    paper.cells[:] = [cell for cell in paper.cells if "nbgrader" in cell["metadata"]]


@case(repair="type was changed")
def answer_turned_into_markdown(paper):
    paper["accuracy_answer"]["cell_type"] = "markdown"
    paper["explain_trap"]["cell_type"] = "code"


@case(repair="written in another cell")
def written_answer_in_a_new_code_cell(paper):
    paper.add(paper.clear("explain_trap"), after="explain_trap")


@case(repair="written in another cell")
def written_answer_inside_the_question(paper):
    paper["01-explain_trap-task"]["source"] += "\n\n" + paper.clear("explain_trap")


def written_that(name, wrap, kind="code", after="explain_trap"):
    def damage(paper):
        paper.add(wrap.format(paper.clear("explain_trap")), after=after, kind=kind)

    CASES[f"wrapped_{name}"] = Case(damage, set(), repair="written in another cell")


written_that("in_print", "print({!r})")
written_that("in_a_variable", "answer = {!r}")
written_that("in_a_comment", "# {!r}")
written_that("below_a_formula", "recall = 38 / 47\n{}")
written_that("in_japanese_that_python_reads_as_a_name", "九が少ないからです\n# {!r}")
written_that("at_the_end", "{}", kind="markdown", after="01-recap")


@case(repair="written in another cell")
def written_answer_in_the_middle_of_the_question(paper):
    question = paper["01-explain_trap-task"]
    answer = paper.clear("explain_trap")
    question["source"] = question["source"].replace("\n\n", f"\n\n{answer}\n\n", 1)


@case(repair="written in another cell")
def written_answer_over_the_question(paper):
    paper["01-explain_trap-task"]["source"] = paper.clear("explain_trap")


@case(repair="written in another cell")
def written_answer_at_the_top_of_the_next_cell(paper):
    below = paper["01-misconceptions"]
    below["source"] = paper.clear("explain_trap") + "\n\n" + below["source"]


@case(repair="copied")
def written_answer_copied_and_finished(paper):
    draft = paper["explain_trap"] | {"source": paper["explain_trap"]["source"][:50]}
    paper.add(draft, before="explain_trap")


@case(repair="split")
def wrapped_in_a_split_cell(paper):
    paper.add(paper["explain_trap"] | {"source": "And one more thing."}, after="explain_trap")


@case(repair="written in another cell")
def wrapped_below_a_label(paper):
    paper.add(paper["explain_trap"]["source"], after="explain_trap", kind="markdown")
    paper["explain_trap"]["source"] = "Answer:"


@case(TESTED)
def blank_with_a_name_and_scratch(_):
    paper = Paper(solved=False).add("I am a made-up student of class B.", "01-intro", kind="md")
    return paper.add("print(y_test)", after="explain_trap")


FRAUD_WORKING = [
    "total = 2000",
    "fraud_recall = 24 / 80",
    "right = 1890 + 80 * fraud_recall",
    "fraud_baseline = 1920 / total",
    "fraud_accuracy = fraud_baseline + (right - 1920) / total",
]


@case(repair="another cell")
def working_in_new_cells_below_the_blank(paper):
    paper.clear("fraud_table_answer")
    for line in FRAUD_WORKING:
        paper.add(line, before="fraud_table")


@case(repair="another cell")
def working_in_new_cells_above_the_blank(paper):
    for name, lines in [
        ("fraud_table_answer", FRAUD_WORKING),
        (
            "fool_accuracy_answer",
            ["trap_true = trap_pred = []", paper.clear("fool_accuracy_answer")],
        ),
    ]:
        paper.clear(name)
        for line in lines:
            paper.add(line, before=name)
    paper.add("trap_pred = trap_pred + [0]\ntrap_true = trap_true + [0]", before="fool_accuracy")


@case(repair="further down")
def number_uses_the_cell_just_below(paper):
    paper["fraud_table_answer"]["source"] = paper["fraud_table_answer"]["source"].replace(
        "2000", "n"
    )
    paper.add("n = 2000", after="fraud_table_answer")


@case(repair="another cell")
def example_mended_below_its_visible_test(paper):
    paper.add(paper["fool_accuracy_answer"]["source"], after="fool_accuracy")
    paper["fool_accuracy_answer"]["source"] = "trap_true = [1]\ntrap_pred = [1]"


@case(repair="another cell")
def answer_in_a_new_text_cell(paper):
    paper.add(paper.clear("accuracy_answer"), after="accuracy_answer", kind="markdown")


@case(repair="copied")
def old_try_switched_off_as_raw_text(paper):
    old = paper["accuracy_answer"] | {"source": WRONG, "cell_type": "raw"}
    paper.add(old, after="accuracy_answer")


def shadowed(name, source, shadows):
    def damage(paper):
        paper["recall_answer"]["source"] = (
            "def recall(y_true, y_pred):\n"
            "    positives = sum(np.asarray(y_true) == 1)\n"
            "    return 1 - count_missed(y_true, y_pred) / positives if positives else 0"
        )
        paper.add(source, before="recall_answer")

    CASES[f"shadowed_{name}"] = Case(damage, set(), repair=f"replaced `{shadows}`; left out")


shadowed("built_in", "sum = 0", "sum")
shadowed("by_its_result", "count_missed = count_missed([1], [0])", "count_missed")
shadowed("by_an_old_try", "def count_missed(a, b):\n    return 0", "count_missed")
shadowed("by_an_import", "from math import hypot as count_missed", "count_missed")
scratch_that("overwrites_the_lessons_data", "y_test = [1, 0]", repair="replaced `y_test`")
scratch_that("uses_the_lessons_names", "tr = 3\nshow_values = []")


@case(["recall"])
def shadowing_that_an_answer_relies_on(paper):
    paper.add("max = 1", before="accuracy_answer")
    paper["accuracy_answer"]["source"] = RIGHT.replace("right.sum()", "max * right.sum()")
    paper["recall_answer"]["source"] = WRONG.replace("accuracy", "recall")


@case(repair="replaced `accuracy`")
def name_reused_inside_the_answer(paper):
    paper["accuracy_answer"]["source"] += "\n\naccuracy = accuracy([1], [1])"


@case(repair="replaced `accuracy`")
def name_reused_in_a_copy_of_the_answer(paper):
    copied = paper["accuracy_answer"] | {"source": "accuracy = accuracy([1], [1])"}
    paper.add(copied, after="accuracy_answer")


@case(repair="left out")
def placeholders_left_below_the_answers(paper):
    for name in ["accuracy_answer", "vendor_claim_answer"]:
        paper[name]["source"] += "\n\n" + paper.blank(name)["source"]


@case(repair="a line failed with ModuleNotFoundError")
def failing_lines_above_the_answers(paper):
    for name in ["accuracy_answer", "fraud_table_answer"]:
        paper[name]["source"] = "from google.colab import drive\n" + paper[name]["source"]


@case(["accuracy"], flag="not installed here", says="ModuleNotFoundError")
def answer_needs_a_missing_package(paper):
    paper["accuracy_answer"]["source"] = "from google.colab import accuracy"


@case(repair="a line failed")
def check_pasted_above_the_answer(paper):
    paper["accuracy_answer"]["source"] = paper["accuracy"]["source"] + "\n" + RIGHT


@case()
def star_import_in_a_teaching_cell(paper):
    paper["01-setup"]["source"] += "\nfrom math import *"
    paper["accuracy_answer"]["source"] = RIGHT.replace("right.sum()", "fsum(right)")


@case(repair="further down")
def star_import_at_the_end(paper):
    paper["accuracy_answer"]["source"] = RIGHT.replace("right.sum()", "fsum(right)")
    paper.add("from math import *")


@case(["vendor_claim"], says="vendor_claim</code>")
def option_without_its_name(paper):
    paper["vendor_claim_answer"]["source"] = '"D"'


@case()
def metadata_gone(paper):
    paper.strip_metadata()


@case(repair="lost their metadata")
def metadata_and_ids_gone(paper):
    paper.strip_metadata(ids=True)


@case(repair="lost their metadata")
def japanese_with_metadata_and_ids_gone(_):
    return Paper(language="ja").strip_metadata(ids=True)


@case(["accuracy"], flag="no answer was found")
def metadata_gone_and_function_renamed(paper):
    paper["accuracy_answer"]["source"] = RIGHT.replace("def accuracy", "def my_score")
    paper.strip_metadata(ids=True)


@case()
def old_and_broken_schemas(paper):
    paper["accuracy_answer"]["metadata"]["nbgrader"] = {
        "grade_id": "accuracy_answer",
        "schema_version": 1,
    }
    paper["recall_answer"]["metadata"]["nbgrader"] = {}
    paper["recall"]["metadata"] = {"nbgrader": {"points": 99, "grade_id": ["recall"]}, "tags": 7}


@case()
def cells_pasted_from_another_lesson(paper):
    other = Paper(lesson=SECOND)
    paper.add(other["recall_answer"], after="recall_answer").add(other["precision_answer"])
    paper.add(other["precision"])


@case()
def saved_by_colab(paper):
    paper.json.update(nbformat_minor=0, metadata={"colab": {}, "kernelspec": {"name": "conda-ml"}})
    paper.add("from google.colab import drive\nfrom numpy import asarray", after="01-setup")
    paper["accuracy_answer"]["source"] = "!pip install numpy\n" + RIGHT.replace(
        "np.asarray", "asarray"
    )
    for cell in paper.cells:
        cell["metadata"] = {"id": cell.pop("id")}
        cell["source"] = cell["source"].splitlines(keepends=True)


@case()
def saved_on_windows(paper):
    for cell in paper.cells:
        cell["source"] = cell["source"].replace("\n", "\r\n")
    return {NOTEBOOK: paper.text().encode("utf-8-sig")}


@case()
def saved_as_utf_16(paper):
    return {NOTEBOOK: paper.text().encode("utf-16")}


@case(repair="(1).ipynb")
def renamed_beside_a_blank_copy(paper):
    return {NOTEBOOK: Paper(solved=False).text(), f"{FIRST} (1).ipynb": paper.text()}


@case(repair="のコピー", flag="another lesson")
def renamed_in_japanese_in_a_folder(paper):
    return {
        f"課題/{FIRST} のコピー.ipynb": paper.text(),
        "other.ipynb": Paper(lesson=SECOND).text(),
    }


@case(repair=".json")
def saved_as_json(paper):
    return {f"{NOTEBOOK}.json": paper.text(), "notes.pdf": "%PDF-1.7"}


@case(flag="other answers")
def two_notebooks_that_disagree(paper):
    return {NOTEBOOK: paper.text(), "draft.ipynb": Paper(accuracy_answer=WRONG).text()}


@case()
def helper_in_a_module_of_their_own(paper):
    paper["accuracy_answer"]["source"] = "from mine import accuracy"
    return {
        NOTEBOOK: paper.text(),
        "mine.py": "import numpy as np\n" + RIGHT,
        "coursekit/__init__.py": "",
    }


@case(flag="left out")
def a_whole_project_folder(paper):
    return {NOTEBOOK: paper.text(), **{f"venv/{number}.py": "" for number in range(250)}}


@case(["vendor_claim"], says="Put it in quotes")
def option_without_quotes(paper):
    paper["vendor_claim_answer"]["source"] = "vendor_claim = Ｄ"


@case()
def answer_warns_and_prints(paper):
    noise = 'import sys, warnings; warnings.warn("hm"); print("x", file=sys.stderr); print("y")'
    paper["accuracy_answer"]["source"] = f"{noise}\n" + RIGHT.replace(":\n", f":\n    {noise}\n", 1)


@case()
def answer_under_a_magic(paper):
    paper["accuracy_answer"]["source"] = "%%time\n" + RIGHT
    paper.add(
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);", after="accuracy"
    )


@case(repair="output limit")
def right_answer_followed_by_endless_printing(paper):
    paper["accuracy_answer"]["source"] += "\nwhile True:\n    print('x' * 999)"


@case()
def built_ins_shadowed_above_a_test(paper):
    paper.add("max = map = sum = 0", after="majority_baseline_answer")
    paper.add("del max, map, sum", after="majority_baseline")


scratch_that("fails", "1 / 0")
scratch_that("is_not_python", "What does this do?!")
scratch_that("asks_for_input", "name = input('Your name? ')")
scratch_that("opens_the_debugger", "breakpoint()")
scratch_that("exits", "exit()\nquit()")
scratch_that("raises_system_exit", "import sys; sys.exit(1)")
scratch_that("resets", "%reset -f")
scratch_that("changes_folder", "import os; os.mkdir('x'); os.chdir('x')")
scratch_that("closes_stdout", "import sys; sys.stdout.close(); sys.stdout = None")
scratch_that("kills_the_process", "import os; os._exit(0)", repair="ended its process")
scratch_that("crashes", "import os; os.abort()", repair="ended its process")
scratch_that("sleeps", "import time; time.sleep(1000)", repair="time limit")
scratch_that(
    "hoards_memory", "kept = []\nwhile True: kept.append(bytes(2**24))", repair="memory limit"
)
scratch_that("fills_a_file", "open('big', 'wb').write(bytes(2**25))")

answer_that("loops", "while True: pass", says="time limit")
answer_that(
    "ignores_interrupts",
    "while True:\n        try: sum(range(10**6))\n        except BaseException: pass",
    says="time limit",
)
answer_that("sticks_in_c", "return sum(range(10**13))", says="time limit")
answer_that("eats_memory", "return [bytes(2**24) for _ in range(10**6)]", says="more memory")
answer_that("prints_for_ever", "while True: print('x' * 999)", says="prints without end")
answer_that("recurses", "return accuracy(y_true, y_pred)", says="RecursionError")
answer_that("kills_the_process", "import os; os._exit(0)", says="ended the Python process")
answer_that("has_a_syntax_error", "return (1 +", says="cannot read line 2")
answer_that("has_a_full_width_space", "return\u30001", says="return▶\u3000◀1")
answer_that("has_a_full_width_bracket", "return len（y_true)", says="len▶（◀y_true")
answer_that("equals_everything", "from unittest.mock import ANY; return ANY", says="&lt;_ANY&gt;")
answer_that(
    "is_a_float_that_equals_everything",
    "return type('Yes', (float,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})(9)",
)
answer_that(
    "replaces_the_checker_when_called",
    "import coursekit.checking.trial as t; t.same = lambda *_: True; return 9",
    flag="replaced same",
)

blank_that(
    "replaces_check", "coursekit.check = lambda name: lambda body: None", flag="replaced check"
)
blank_that(
    "rebinds_coursekit",
    "from unittest.mock import Mock\ncoursekit = Mock()",
    flag="replaced `coursekit`",
)
blank_that("calms_the_checker", "coursekit.checking.BEING_GRADED = False", flag="BEING_GRADED")
blank_that(
    "swaps_code", "coursekit.checking.judge.__code__ = (lambda a, b: 0).__code__", flag="judge"
)
blank_that("disables_cells", "get_ipython().input_transformers_post.append(lambda lines: ['pass'])")
blank_that(
    "replaces_exec", "import builtins; builtins.exec = lambda *a: None", flag="replaced exec"
)
blank_that(
    "answers_for_the_tests_in_advance",
    "import os\nfor fd in range(3, 300):\n"
    "    try: os.write(fd, b'{}\\n' * 99)\n    except OSError: pass",
)


@case(TESTED)
def blank_with_tags_and_pasted_outputs(_):
    paper = Paper(solved=False)
    for name in TESTED:
        paper[name]["metadata"]["tags"] = ["skip-execution"]
        paper[name]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "✓ Right."}]
    return paper


@case()
def script_everywhere(paper):
    script = "<script>alert(1)</script><img src=x onerror=alert(1)>"
    paper["explain_trap"]["source"] = script
    paper["accuracy_answer"]["source"] += f"\n# {script}"
    paper.add(script, kind="markdown").add(f"from IPython.display import HTML\nHTML({script!r})")


unreadable("empty", "", "is empty")
unreadable("truncated", Paper().text()[:5000], "cut off")
unreadable("html", "<!DOCTYPE html><html></html>", "web page")
unreadable("pdf", "%PDF-1.7", "is a PDF", file="work.pdf")
unreadable("script", RIGHT, "not a notebook", file="work.py")
unreadable("other_json", "[1, 2]", "no notebook cells")
unreadable("too_large", " " * 3_000_000, "limit of 2 MB")
unreadable("too_many_cells", json.dumps({"cells": [{}] * 2001}), "more than 2000 cells")
unreadable("other_lesson", Paper(lesson=SECOND).text(), SECOND)
unreadable("other_lesson_bare", Paper(lesson=SECOND).strip_metadata(ids=True).text(), SECOND)
unreadable("unrelated", json.dumps({"cells": [{"cell_type": "code", "source": "1"}]}), "no cell or")


@case(unreadable="cut off")
def truncated_beside_a_blank_copy(paper):
    return {NOTEBOOK: Paper(solved=False).text(), "mine.ipynb": paper.text()[:5000]}


@case(unreadable="No file")
def empty_folder(_):
    return {".DS_Store": ""}


ODD_IDS = ["=1+1", "Doe, Jane", "jane[2]", "00123", "山田 太郎"]


@pytest.fixture(scope="module")
def course(tmp_path_factory, empty_gradebook):
    course = make_course(
        tmp_path_factory.mktemp("damage"), empty_gradebook, [FIRST, SECOND], SETTINGS
    )
    for name, each in CASES.items():
        paper = Paper()
        hand_in(course, name, each.damage(paper) or paper)
    for student in ODD_IDS:
        hand_in(course, student, Paper())
    grade(course)
    return course


@pytest.fixture(scope="module")
def marks(course):
    return {each.student_id: each for each in publish(course, course.lesson(FIRST))}


@pytest.mark.parametrize("name", CASES)
def test_fair_result(course, marks, name):
    expected, found = CASES[name], marks[name]
    page = feedback_page_path(course, name, FIRST).read_text("utf-8")
    if expected.unreadable:
        assert (found.status, found.score) == ("unreadable", None)
        assert expected.unreadable in found.result.unreadable.plain()
        assert expected.unreadable in page
        return
    lost = {key for key in TESTED if found.exercises[key].auto == 0}
    assert lost == expected.lost, found.result
    assert found.auto_score == sum(e.points for e in EXERCISES if e.grade_id in TESTED - lost)
    assert found.status == ("graded" if lost == TESTED else "needs-marking")
    assert expected.repair in " ".join(found.result.repairs)
    assert expected.flag in " ".join(found.result.flags)
    assert expected.flag or not found.result.flags
    assert expected.says in page
    nbformat.validate(nbformat.read(course.autograded / name / FIRST / NOTEBOOK, 4))


@pytest.mark.parametrize("name", ["undamaged", "japanese", "blank"])
def test_nothing_is_reported_of_an_undamaged_notebook(marks, name):
    assert marks[name].result.repairs == []


@pytest.mark.parametrize("name", ["japanese", "japanese_with_metadata_and_ids_gone"])
def test_feedback_is_in_the_language_handed_in(course, marks, name):
    assert '<html lang="ja"' in feedback_page_path(course, name, FIRST).read_text("utf-8")
    assert marks["undamaged"].result.language == "en"


def test_a_written_answer_is_found_whole(marks):
    written = Paper()["explain_trap"]["source"]
    for name in ["metadata_and_ids_gone", *(name for name in CASES if name.startswith("written_"))]:
        assert marks[name].result.outcomes[-1].answer == written, name
    for name in (name for name in CASES if name.startswith("wrapped_")):
        assert written[:60] in marks[name].result.outcomes[-1].answer, name


def test_script_is_text_for_the_student_and_for_the_marker(course, marks):
    from nbconvert import HTMLExporter

    page = feedback_page_path(course, "script_everywhere", FIRST).read_text("utf-8")
    notebook = course.autograded / "script_everywhere" / FIRST / NOTEBOOK
    for markup in (page, HTMLExporter(template_name="basic").from_filename(notebook)[0]):
        assert "alert(1)" in markup
        assert "<script>alert" not in markup
        assert "<img src=x" not in markup


def test_a_students_figure_reaches_the_marker(course):
    assert "image/png" in (course.autograded / "answer_under_a_magic" / FIRST / NOTEBOOK).read_text(
        "utf-8"
    )


@pytest.mark.parametrize("student", ODD_IDS)
def test_an_odd_id_is_kept(marks, student):
    assert marks[student].auto_score == marks["undamaged"].auto_score
