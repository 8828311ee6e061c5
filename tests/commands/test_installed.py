"""The wheel, and hand-outs, far from the checkout."""

import os
import subprocess
import sys
import venv
import zipfile

import nbformat
import pytest

from support.building import FIRST, Paper, make_course, run
from support.course import COURSE, ROOT

pytestmark = pytest.mark.slow


def environment(folder, *requirements):
    """Returns a function that runs a module there."""
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def call(cwd, *arguments):
        done = subprocess.run([python, "-m", *arguments], cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call(folder, "pip", "install", "--quiet", *requirements)
    return call


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    call = environment(tmp_path / "venv", *tmp_path.glob("*.whl"))
    course = tmp_path / "course"
    call(tmp_path, "evalcourse", "init", "course")
    call(course, "evalcourse", "study", "--no-launch")
    assert len(list(course.glob("work/*/*.ipynb"))) == len(COURSE.lesson_names)

    (bundled,) = tmp_path.glob(f"venv/**/evalcourse/bundled/source/{FIRST}/*.ipynb")
    prying = Paper().add(f"open({str(bundled)!r}).read()")
    (tmp_path / "made-up.ipynb").write_text(prying.text())
    assert "flagged" in call(course, "evalcourse", "grade", FIRST, "../made-up.ipynb")
    graded = course / "autograded/made-up" / FIRST / f"{FIRST}.ipynb"
    assert "PermissionError" in graded.read_text("utf-8")
    call(course, "evalcourse", "export", "--out", "marks.csv")
    assert "needs-marking,12,12" in (course / "marks.csv").read_text("utf-8")
    assert "Every student is made up" in call(tmp_path, "evalcourse", "demo")


def test_handouts_run_without_this_package(tmp_path, empty_gradebook):
    make_course(tmp_path, empty_gradebook, COURSE.lesson_names)
    run(tmp_path, "release", "--zip", "handouts")
    call = environment(tmp_path / "venv", "nbconvert", "ipykernel", "scikit-learn", "matplotlib")
    english = {f"{FIRST}.zip": "Not attempted yet"}
    japanese = {f"{name}-ja.zip": "まだ解答していません" for name in COURSE.lesson_names}
    for name, calm in (english | japanese).items():
        with zipfile.ZipFile(tmp_path / "handouts" / name) as archive:
            archive.extractall(tmp_path / name)
        (path,) = (tmp_path / name).glob("*/*.ipynb")
        call(path.parent, "nbconvert", "--execute", "--inplace", path.name)
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        pages = [out.data.get("text/html", "") for out in outputs if "data" in out]
        assert sum("<img" in page for page in pages) >= 4
        assert sum(calm in page for page in pages) >= 6
        # A glyph that the fonts lack would be a warning.
        assert [out.text for out in outputs if out.get("name") == "stderr"] == []
