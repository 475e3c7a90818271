"""A report as Chromium shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, sync_playwright

MOST_BYTES = 10_000_000
LAYOUT = Path(__file__).with_name("layout.js").read_text()
# The widest font that a reader without Helvetica or Arial is likely to get.
WIDE_FONT = "svg { font-family: 'DejaVu Sans' }"


@contextmanager
def launched(chromium: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def faults(browser: Browser, folder: Path, phrases: list[str]) -> list[str]:
    report = folder / "report.html"
    found: list[str] = []
    requests: list[str] = []
    page = browser.new_page(viewport={"width": 1060, "height": 800}, offline=True)
    page.on("console", lambda message: found.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: found.append(f"error: {error}"))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.screenshot(path=folder / "screenshot.png", full_page=True)

    found += page.evaluate(LAYOUT)
    page.add_style_tag(content=WIDE_FONT)
    found += page.evaluate(LAYOUT)
    found += [f"it asks for {url}" for url in requests[1:] if not url.startswith("data:")]
    text = page.text_content("body") or ""
    found += [f"it does not say {phrase!r}" for phrase in phrases if phrase not in text]
    if report.stat().st_size > MOST_BYTES:
        found.append(f"it has {report.stat().st_size} bytes")

    for link in page.locator("figcaption a").all():
        figure = folder / str(link.get_attribute("href"))
        if ElementTree.parse(figure).getroot().tag != "{http://www.w3.org/2000/svg}svg":
            found.append(f"{figure.name} is not SVG")
    page.close()
    return found
