"""What the checks of quantities and drugs add to the embedded judge, on errors planted in ACI-Bench's GPT-4 notes.

python -m benchmarks.checks DATA
"""

import sys
from pathlib import Path

import clinjudge
from benchmarks.marks import STORE
from clinjudge.judge.embedded.calibration import fitted

NOTES = 16


def report(name, notes):
    found = clinjudge.probe(notes, limit=NOTES, out=STORE / "probe", cache=STORE, overwrite=True, progress=False)
    print(name)
    for kind, own in (found["errors"] | found["harmless"]).items():
        shares = {part: own[part]["value"] for part in ("caught", "false_alarms", "let_through") if part in own}
        print(f"  {kind}: {own['planted']} planted, {shares}", flush=True)


if __name__ == "__main__":
    notes = Path(sys.argv[1]) / "aci-bench" / "predictions" / "test1GPT-4_.csv"
    report("With the checks", notes)
    fitted()["default"].update(other_quantity=0, other_drug=0)
    report("Without", notes)
