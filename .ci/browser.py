"""Opens the HTML report in headless Chromium, in light and dark and at phone width. It can save a picture of each."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
SCRIPT = "<script>alert(1)</script>"
MARKUP = f"""# {SCRIPT}

{SCRIPT} <img src=missing.png>

$$\\operatorname{{{SCRIPT}}}(x) + 0 = \\operatorname{{{SCRIPT}}}(x)$$

$$x + x = 2 x$$

$$\\text{{{SCRIPT}}} + 0 = \\text{{{SCRIPT}}}$$
"""
BACKGROUNDS = {"light": "rgb(255, 255, 255)", "dark": "rgb(17, 21, 27)"}


def write_report(directory: Path) -> Path:
    (directory / "markup.md").write_text(MARKUP, encoding="utf-8")
    paths = ["examples/laplace.md", "derivations/ridge.deriv", str(directory / "markup.md")]
    process = subprocess.run(
        ["derivcheck", "check", "--format", "html", *paths], cwd=ROOT, capture_output=True, check=False
    )
    assert process.returncode == 1, process.stderr
    (directory / "report.html").write_bytes(process.stdout)
    return directory / "report.html"


def check_page(page: Page, url: str, background: str) -> None:
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(url)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
    assert page.locator("script, img, merror").count() == 0 and SCRIPT in page.inner_text("body")
    assert page.locator(".formula mfrac").first.is_visible()
    assert page.locator(".refuted .fix").first.is_visible() and page.locator("svg polyline").count() == 2

    proved = page.locator(".file .step.proved:has(.proof)").first
    assert not proved.locator(".proof").first.is_visible()
    proved.locator("summary").click()
    assert proved.locator(".proof").first.is_visible()

    assumed, index = page.locator(".file .step.assumed").first, page.locator("#index li:visible")
    assert not assumed.is_visible() and index.count() == 3
    page.uncheck("#show-proved")
    assert not proved.is_visible() and page.locator(".file .step.refuted").is_visible()
    assert "ridge" not in "".join(index.all_inner_texts())
    page.check("#show-assumed")
    assert assumed.is_visible()
    page.check("#show-proved")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
    assert events == [url], events


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path, metavar="DIRECTORY")
    pictures = parser.parse_args().pictures
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        url = write_report(Path(directory)).as_uri()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for scheme in ("light", "dark"):
            for width in (960, 360):
                page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
                check_page(page, url, BACKGROUNDS[scheme])
                if pictures:
                    page.screenshot(path=pictures / f"{scheme}-{width}.png", full_page=True)
    print("browser: passed")


if __name__ == "__main__":
    main()
