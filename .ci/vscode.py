"""Installs the VSIX in code-server on loopback, and drives it from headless Chromium. It can save screenshots.

It needs `derivcheck`, `code-server` and `chromium` on the PATH, and the VSIX that `npm run package` makes.
code-server needs its own Node.js, so run this with `micromamba run`.
"""

import argparse
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_MS = 120_000
RETRY_MS = 5_000
NOTES = r"""# Squares

$$r = (a + b)^2 = a^2 - 2 a b + b^2$$

The prior is $w_j \sim \mathrm{Laplace}(0, b)$.
"""
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
}


@contextmanager
def run_server(directory: Path, password: str) -> Iterator[str]:
    """Yields the URL of a code-server that has the extension and keeps all its state in `directory`."""
    (directory / "data/User").mkdir(parents=True)
    (directory / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    command = ["code-server", f"--config={directory}/config.yaml", f"--user-data-dir={directory}/data"]
    command.append(f"--extensions-dir={directory}/extensions")
    environment = {**os.environ, "PASSWORD": password, "EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(directory)}
    vsix = ROOT / "editors/vscode/derivcheck.vsix"
    subprocess.run([*command, f"--install-extension={vsix}"], env=environment, check=True, timeout=TIMEOUT_MS / 1000)
    command += ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
    command.append(str(directory / "book"))
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as server:
        try:
            assert server.stdout
            yield next(match[0] for line in server.stdout if (match := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def open_file(page: Page, name: str) -> None:
    page.locator(".explorer-item", has_text=name).dblclick()
    expect(page.locator(".tab.active")).to_contain_text(name)


def move_cursor(page: Page, line: int, column: int) -> None:
    page.keyboard.press("Control+g")
    page.locator(".quick-input-box input").fill(f":{line}:{column}")
    page.keyboard.press("Enter")


def open_actions(page: Page, title: str) -> None:
    """The editor's own request after a move of the cursor cancels one that is under way, so this repeats it."""
    action = page.locator(".action-widget", has_text=title)
    for _ in range(TIMEOUT_MS // RETRY_MS):
        page.keyboard.press("Control+.")
        with suppress(AssertionError):
            return expect(action).to_be_visible(timeout=RETRY_MS)
    raise AssertionError(f"no code action has the title {title!r}")


def set_program_path(directory: Path, path: str) -> None:
    (directory / "data/Machine").mkdir(parents=True, exist_ok=True)
    (directory / "data/Machine/settings.json").write_text(json.dumps({"derivcheck.path": path}))


def check_editor(page: Page, directory: Path, screenshot_directory: Path) -> None:
    editor = page.locator(".editor-instance .view-lines").first
    open_file(page, "notes")
    expect(page.locator(".notifications-toasts")).to_contain_text("set derivcheck.path")
    set_program_path(directory, shutil.which("derivcheck") or "derivcheck")
    page.keyboard.press("Escape")
    expect(page.locator(".squiggly-error")).to_have_count(1)
    page.keyboard.press("Control+Shift+m")
    expect(page.locator(".markers-panel")).to_contain_text("the sign of `2 a b` is wrong")
    editor.click()
    move_cursor(page, 3, 25)
    open_actions(page, "Change to a^2 + 2 a b + b^2")
    page.screenshot(path=screenshot_directory / "quick-fix.png")
    page.keyboard.press("Enter")
    expect(editor).to_contain_text(re.compile(r"a\^2\s\+\s2\sa\sb\s\+\sb\^2\s*✓"))
    expect(page.locator(".squiggly-error")).to_have_count(0)

    move_cursor(page, 5, 18)
    open_actions(page, "Insert derivation")
    page.keyboard.press("Enter")
    expect(editor).to_contain_text("Bayes")
    page.screenshot(path=screenshot_directory / "inserted.png")

    open_file(page, "ridge.deriv")
    expect(editor).to_contain_text("✓")
    # The class `mtk1` is text with no highlighting.
    expect(editor.get_by_text("given", exact=True).first).not_to_have_class("mtk1")
    page.screenshot(path=screenshot_directory / "deriv.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path, metavar="DIRECTORY")
    screenshot_directory = parser.parse_args().pictures
    password = secrets.token_hex()
    expect.set_options(timeout=TIMEOUT_MS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, sync_playwright() as playwright:
        directory = Path(name)
        (directory / "book").mkdir()
        (directory / "book/notes [1].md").write_text(NOTES, encoding="utf-8")
        shutil.copy(ROOT / "derivations/ridge.deriv", directory / "book")
        set_program_path(directory, str(directory / "missing"))
        with run_server(directory, password) as url:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 640})
            page.set_default_timeout(TIMEOUT_MS)
            page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
            page.goto(url)
            page.locator("input[type=password]").fill(password)
            page.keyboard.press("Enter")
            try:
                check_editor(page, directory, screenshot_directory or directory)
            finally:
                page.screenshot(path=(screenshot_directory or directory) / "last.png")
    print("vscode: passed")


if __name__ == "__main__":
    main()
