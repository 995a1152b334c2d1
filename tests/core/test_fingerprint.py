"""Any edit that could change a verdict changes the fingerprint, and a judge's own state does not."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from clinjudge import Judge

HELPERS = """
DEEP = "deep"
def inner(): return DEEP
def outer(): return inner()
"""
JUDGE = """
import functools, os
import settings
from clinjudge import Judge
from helpers import outer

WORDS = {"one", "two", "three"}

@functools.cache
def cached(): return "cached"
def scaled(by, at="default"): return by
halved = functools.partial(scaled, "partial")

class Helper:
    def help(self): return "helper"

class Own(Judge):
    name, limit = "own", "attribute"
    def __init__(self, given):
        self.read = os.environ["SETTING"]
    async def answer(self, brief):
        import late
        return [settings.CUT, outer(), cached(), halved(), Helper(), [LATER for _ in WORDS], "body"]

LATER = "later"
print(Own("argument").fingerprint)
"""
FILES = {"own.py": JUDGE, "helpers.py": HELPERS, "settings.py": 'CUT = "cut"', "late.py": 'LATE = "late"'}
EDITED = "deep three cached default partial helper attribute body later argument cut late variable".split()
EACH_EDIT = """
import os, runpy, sys
from pathlib import Path
import linecache
files = {path: path.read_text() for path in Path().glob("*.py")}
for word in sys.argv[1:]:
    for path, text in files.items():
        path.write_text(text.replace(f'"{word}"', '"edited"'))
        sys.modules.pop(path.stem, None)
    linecache.clearcache()
    os.environ["SETTING"] = str(word == "variable")
    runpy.run_path("own.py", run_name="__main__")
"""


def fingerprints(*edits, seed):
    for name, text in FILES.items():
        Path(name).write_text(text)
    command = [sys.executable, "-B", "-c", EACH_EDIT, *edits]
    return subprocess.check_output(command, text=True, env=os.environ | {"PYTHONHASHSEED": seed}).split()


def test_each_edit_gives_another_fingerprint_and_another_process_the_same():
    found = fingerprints("nothing", *EDITED, seed="1")
    assert [edit for edit, own in zip(EDITED, found[1:], strict=True) if own == found[0]] == []
    assert fingerprints("nothing", seed="2") == found[:1]


class Counting(Judge):
    name = "counting"

    def __init__(self):
        self.calls, self.seen, self.cut = 0, [], 0.5

    async def answer(self, brief):
        self.calls += 1
        self.seen.append(brief)
        return []


def test_a_setting_counts_and_the_judges_own_state_does_not():
    judge = Counting()
    before = judge.fingerprint
    with pytest.raises(StopIteration):
        judge.answer(None).send(None)
    assert (judge.calls, judge.fingerprint, Counting().fingerprint) == (1, before, before)
    judge.cut = 0.6
    assert judge.fingerprint != before


def test_code_that_was_typed_at_a_prompt_counts_too():
    def typed(body):
        exec(
            f"class Own(Judge):\n async def answer(self, brief): return {body}",
            names := {"Judge": Judge, "__name__": "own"},
        )
        return names["Own"]().fingerprint

    assert typed("[1 for _ in brief]") == typed("[1 for _ in brief]") != typed("[2 for _ in brief]")
