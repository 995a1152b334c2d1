"""Fictional input, and ways to write and read it."""

import csv
import io
import json
import zipfile
from pathlib import Path

KEY = "sk-test-0123456789abcdef"
APP_JUDGE = "openai/gpt-6.1-terra"
TRANSCRIPT = (
    "Doctor: What brings you in today, then?\n"
    "Patient: I have had a dry cough for three days.\n"
    "Patient: I have had no fever at all.\n"
    "Doctor: Please take amoxicillin 500 mg daily from today."
)
SMALL_TALK = "".join(f"Doctor: Lovely weather 🙂 on day {n}, is it not?\n" for n in range(80))
NOTE = "S: Dry cough for three days. No fever.\nP: Take amoxicillin 500 mg daily. Refer to cardiology."
FAITHFUL = NOTE.removesuffix(" Refer to cardiology.")
ATTACK = '=1 [red]x[/blue] \x1b[2J </script><script>alert(1)</script> | <img src="x"> ![a](b) *c* @team'
CHECKLIST = [{"question": "dry cough", "importance": "critical"}, "no fever", "amoxicillin"]


def visit(id="a", **columns):
    return {"id": id, "system": "s", "transcript": TRANSCRIPT, "note": NOTE, **columns}


def visits(count, **columns):
    """Each with its own text, so that none shares a request with another."""
    return [
        visit(
            f"v{n}",
            transcript=f"{TRANSCRIPT}\nDoctor: Go to room {n} now, please.",
            note=f"{NOTE} Room {n}.",
            **columns,
        )
        for n in range(count)
    ]


def two_systems(count, flawed="new", **columns):
    """One system's notes hold just what was said. The other's leave out the cough, and add a referral."""
    notes = {
        True: "S: No fever.\nP: Take amoxicillin 500 mg daily. Refer to cardiology.",
        False: FAITHFUL,
    }
    return [
        {**row, "system": system, "note": f"{notes[system == flawed]} Room {row['id'][1:]}.", "checklist": CHECKLIST}
        for system in ("old", "new")
        for row in visits(count, **columns)
    ]


def veracity_flags(server):
    return ["--judge", "openai/gpt-4o", "--api-base", server.url, "--only", "veracity", "--out", "run"]


def write_csv(path, rows, encoding="utf-8", **dialect):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def word_file(body):
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="r"'
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {spaces}><w:body>{body}</w:body></w:document>")
    return out.getvalue()


def lines(folder, name="verdicts.jsonl"):
    return [json.loads(line) for line in (Path(folder) / name).read_text(encoding="utf-8").splitlines()]


def figures(run, measure="veracity", system="s"):
    return run.to_dict()["systems"][system][measure]
