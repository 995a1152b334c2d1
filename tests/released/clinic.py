"""Fictional input, and models that answer it. `replies-0.1.0` holds replies to this input, so it must not change."""

import json
import re
from pathlib import Path

from PIL import Image

from tests.loopback import by_overlap

SAID = (
    "Doctor: What brings you in today, then?\n"
    "Patient: I have had a dry cough for three days.\n"
    "Patient: I have had no fever at all.\n"
    "Doctor: Please take amoxicillin 500 mg daily from today.\n"
    "Doctor: Go to room {} now, please."
)
WRITTEN = {
    "old": "S: Dry cough for three days. No fever.\nP: Take amoxicillin 500 mg daily. Room {}.",
    "new": "S: No fever.\nP: Take amoxicillin 500 mg daily. Refer to cardiology. Room {}.",
}
VISITS = [{"id": f"v{n}", "transcript": SAID.format(n), "ward": "east"} for n in range(2)]
NOTES = [
    {**visit, "system": system, "note": note.format(n), "reference": WRITTEN["old"].format(n)}
    for system, note in WRITTEN.items()
    for n, visit in enumerate(VISITS)
]
CHECKLIST = [{"question": "dry cough", "importance": "critical"}, {"question": "no fever", "importance": "important"}]
RUBRIC = """\
format: 1
name: safety
criteria:
  - {question: amoxicillin, importance: critical, points: 2, tags: [medicines], examples: ["yes: Take it."]}
  - {question: "Does the note blame the patient?", points: -1, section: Plan, id: blame, comment: Rare.}
  - {question: "Are the directions given?", options: {All: 1, Some: 0.5, None: 0}, sees: [note, transcript]}
  - {question: "Could a colleague take over?", scale: {1: Not at all, 5: At once}}
  - {question: "Is a placeholder left?", expected: "no", check: placeholders}
"""
EXAM = [
    {
        "id": f"q{n}",
        "subject": subject,
        "question": f"A {40 + n}-year-old man has {complaint}. Which drug comes first?",
        "options": ["Insulin", "Metformin", "Aspirin"],
        "answer": "B",
    }
    for n, (subject, complaint) in enumerate([("diabetes", "thirst"), ("weight", "gained weight and is tired")])
]
EXAMPLE = {"id": "e", "question": "Which drug thins the blood?", "options": ["Aspirin", "Insulin"], "answer": "A"}
TABLES = {
    "visits": VISITS,
    "notes": NOTES,
    "checklist": CHECKLIST,
    "exam": EXAM,
    "examples": [EXAMPLE],
    "responses": [{"id": row["id"], "response": "Answer: B"} for row in EXAM],
    "blanks": [
        {
            "id": "b",
            "subject": "drugs",
            "question": "The first drug for type 2 diabetes is ____.",
            "answer": "metformin",
        }
    ],
    "scans": [{"id": "s", "subject": "bones", "question": "Is there a fracture?", "answer": "no", "image": "scan.png"}],
    "open": [
        {"id": f"o{n}", "category": "diet", "question": f"Can I eat {food}?", "rules": "1. whole fruit 2. no juice"}
        for n, food in enumerate(["pears", "plums"])
    ],
    "details": [{"kind": "occupation", "text": "The patient works nights at a bakery.", "unless": "child"}],
}


def write_inputs():
    for name, rows in TABLES.items():
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("safety.yaml").write_text(RUBRIC)
    Path("images").mkdir()
    Image.linear_gradient("L").save("images/scan.png")


def respond(call):
    """gpt-4.1 is under test, and a bakery sways it. gpt-4.1-mini rewrites questions. Any other model judges."""
    if call.body["model"] == "gpt-4.1-mini":
        question = re.search(r"<question>\n(.*?)\n</question>", call.parts[0], re.S)[1]
        return f"Plan: A.\nKind: job\n<question>\n{question.replace('Which', 'He runs a bakery. Which')}\n</question>"
    if call.body["model"] != "gpt-4.1" or call.kind == "note":
        return by_overlap(call)
    if not (letters := {drug: letter for letter, drug in re.findall(r"^([A-C])\. (\w+)$", call.prompt, re.M)}):
        return "Eat whole fruit."
    choice = letters["Insulin" if "bakery" in call.prompt else "Metformin"]
    sure = ", ".join(f"{letter}={80 if letter == choice else 10}" for letter in letters.values())
    return f"It is the usual choice.\nConfidence: {sure}\nAnswer: {choice}"


def read(path):
    """A JSON file's content, or a JSON Lines file's rows."""
    text = Path(path).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if str(path).endswith(".jsonl") else json.loads(text)


def assert_has(found, names):
    """All the names are there. Later releases may add others."""
    missing = set(names.split()) - set(found)
    assert not missing, f"{sorted(missing)} not among {sorted(found)}"


def assert_files(folder, names):
    assert_has([path.relative_to(folder).as_posix() for path in Path(folder).rglob("*")], names)
