"""How quickly the app moves to the next item, on runs of 20 and of 1,000 notes, in headless Chromium.

python -m benchmarks.app DATA

Each time runs from the request that "Next" makes until the next page is drawn.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.load import validation_file
from benchmarks.page import DRAWN, reply, write_run
from tests.loopback import Loopback
from tests.pages import Person
from tests.serving import running_app

PAGES = {"rate": "Rate blind", "review": "Review the judge", "mark": "Mark errors"}
SINCE_THE_REQUEST = f"async () => {{ await {DRAWN}; return performance.now(); }}"


def timings(browser, address):
    found, rater = {}, Person(browser, address)
    for page, title in PAGES.items():
        start = time.monotonic()
        rater.follow(title)
        found.setdefault("first page", 1000 * (time.monotonic() - start))
        found[page] = statistics.median(rater.follow("Next").page.evaluate(SINCE_THE_REQUEST) for _ in range(9))
    rater.page.close()
    return found


def main():
    source, found = validation_file(__doc__), {}
    with tempfile.TemporaryDirectory() as scratch:
        with Loopback(reply, keep_calls=False) as server:
            runs = {notes: write_run(source, notes, Path(scratch, str(notes)), server).parent for notes in (20, 1000)}
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            for notes, run in runs.items():
                with running_app(Path(scratch), run) as (address, _):
                    found[notes] = timings(browser, address)
                print(f"{notes} notes:", ", ".join(f"{name} {ms:.0f} ms" for name, ms in found[notes].items()))
    for page in PAGES:
        print(f"{page}: 50 times the notes take {found[1000][page] / found[20][page]:.1f} times as long")


if __name__ == "__main__":
    main()
