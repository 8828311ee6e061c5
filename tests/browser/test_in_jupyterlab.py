"""The learner's and the marker's JupyterLab, in a real Chromium."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.building import FIRST, Paper, hand_in, make_course, run

pytestmark = pytest.mark.browser
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PATIENCE = 120_000  # ms


@pytest.fixture
def page():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.set_default_timeout(PATIENCE)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        yield page
        browser.close()


@contextmanager
def serving(course, *command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=t"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly", "-y"]
    arguments = [sys.executable, "-m", "evalcourse", *command, *options]
    with subprocess.Popen(arguments, cwd=course.root, start_new_session=True) as server:
        try:
            while True:
                assert server.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/?token=t"
        finally:
            os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does
    assert server.returncode == 0


def run_all(page):
    kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'")
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")


def go_to(page, cell_id):
    """JupyterLab only draws the cells that are in view."""
    panel = page.evaluate(
        """async id => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id === id);
            await notebook.scrollToItem(notebook.activeCellIndex, 'center');
            return jupyterapp.shell.currentWidget.id;
        }""",
        cell_id,
    )
    return page.locator(f"#{panel} .jp-Cell.jp-mod-active")


def test_a_learner_solves_an_exercise_moves_an_explorer_and_sees_progress(tmp_path, page):
    course = make_course(tmp_path, None)
    with serving(course, "study", "--lang", "ja") as url:
        page.goto(url)
        expect(page.get_by_role("menuitem", name="ファイル")).to_be_visible()
        page.get_by_role("link", name="レッスン 1").click()
        expect(page.get_by_role("heading", name="レッスン 1")).to_be_visible()

        def answer(code):
            go_to(page, "01-accuracy-answer").locator(".cm-content").fill(code)
            run_all(page)

        answer("def accuracy(y_true, y_pred):\n    return\u30001")
        expect(go_to(page, "01-accuracy-answer")).to_contain_text("return▶")
        answer("def accuracy(y_true, y_pred):\n    return sum(np.equal(y_true, y_pred))")
        expect(go_to(page, "01-accuracy-check")).to_contain_text("個数を返しています")
        answer(Paper()["accuracy_answer"]["source"])
        expect(go_to(page, "01-accuracy-check")).to_contain_text("✓ 正解です。")

        explorer = go_to(page, "01-explorer")
        expect(explorer.locator("img")).to_have_attribute("alt", re.compile("正解率 0.600"))
        handle = explorer.locator(".noUi-handle").first
        handle.hover()
        page.mouse.down()
        page.mouse.move(0, handle.bounding_box()["y"], steps=5)
        page.mouse.up()
        expect(explorer.locator("img")).to_have_attribute("alt", re.compile("正解率 0.992"))

        page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
        page.get_by_role("tab", name="start.ipynb").click()
        run_all(page)
        expect(go_to(page, "start-2")).to_contain_text("2 / 12")


def test_a_mark_and_a_comment_from_formgrader_reach_the_export_and_the_feedback(tmp_path, page):
    course = make_course(tmp_path, None)
    hand_in(course, "made-up", Paper())
    run(tmp_path, "grade", FIRST)
    with serving(course, "mark") as url:
        page.goto(url)
        page.get_by_role("link", name="Submission #1").click()
        page.wait_for_load_state("networkidle")
        for field, value in (("#explain_trap", "2"), ("#explain_trap-comment", "Say $38/47$ too.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(value)
                page.locator(field).blur()
    run(tmp_path, "export", FIRST, "--out", "marks.csv")
    assert f"made-up,,{FIRST},graded,12,12,2,0,14,15" in (tmp_path / "marks.csv").read_text("utf-8")
    page.goto((course.feedback / "made-up" / FIRST / f"{FIRST}.html").as_uri())
    expect(page.locator("p", has_text="Say").locator("math")).to_be_visible()
