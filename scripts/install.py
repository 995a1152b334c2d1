"""Runs `pip install` with the given arguments, and shows its progress in a few lines in place of hundreds."""

import re
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

LOG = Path(sys.prefix) / "install.log"
LINES_AFTER_A_FAILURE = 30
SECONDS_BETWEEN_PLAIN_LINES = 15


def installed():
    return set(Path(sysconfig.get_path("purelib")).glob("*.dist-info"))


def progress(log, done):
    # pip says nothing while it unpacks, so the packages that have arrived are counted instead.
    if listed := re.search(r"^Installing collected packages: (.*)\n", log, re.M):
        total = len(listed[1].split(", "))
        done = min(done, total)
        return f"Installing [{'#' * (20 * done // total):.<20}] {done} of {total} packages"
    if names := re.findall(r"^Collecting ([\w.-]+)", log, re.M):
        size = re.search(r"\([\d.]+ [MG]B\)", log.rpartition("\nCollecting ")[2])
        return f"Fetching package {len(set(names))}: {names[-1]} {size[0] if size else ''}".rstrip()
    return "Finding packages"


class Display:
    """One line that is redrawn on a terminal, and a line now and then anywhere else."""

    def __init__(self):
        self.started = self.shown = time.monotonic()

    def show(self, text, last=False):
        now = time.monotonic()
        minutes, seconds = divmod(int(now - self.started), 60)
        line = f"  {minutes}:{seconds:02}  {text}"
        if sys.stdout.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]:<{width}}", end="\n" if last else "", flush=True)
        elif last or now - self.shown >= SECONDS_BETWEEN_PLAIN_LINES:
            self.shown = now
            print(line, flush=True)


def read_log():
    return LOG.read_text(encoding="utf-8", errors="replace")


def main():
    before, display = installed(), Display()
    # A prompt would wait unseen in the log, so pip may not ask anything.
    command = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--no-input", *sys.argv[1:]]
    with LOG.open("wb") as log, subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT) as pip:
        try:
            while pip.poll() is None:
                display.show(progress(read_log(), len(installed() - before)))
                time.sleep(0.25)
        except KeyboardInterrupt:
            display.show("Stopped. Run it again to go on.", last=True)
            return 130
    if pip.returncode:
        display.show("The install failed.", last=True)
        print(*read_log().splitlines()[-LINES_AFTER_A_FAILURE:], f"\nAll of pip's output is in {LOG}.", sep="\n")
        return 1
    display.show("Installed.", last=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
