"""How often the option read from a free reply is the one that the model meant."""

import json
import sys
from collections import Counter
from pathlib import Path

from clinjudge.qa.extraction.choice import extract_choice
from clinjudge.qa.questions.problems import LETTERS

FILES = {
    "mcq_gpt": ("response", "stated_choice"),
    "mmlu_pro_llama": ("generated_text", "pred"),
    "mmlu_pro_qwen": ("generated_text", "pred"),
}
OTHER_LANGUAGES = Path(__file__).parent / "model_labels" / "choices_in_other_languages.jsonl"


def readings(data, name):
    """Each row, with our choice and the file's own."""
    reply, label = FILES[name]
    for line in (data / "replies" / f"{name}.jsonl").read_text(encoding="utf-8").split("\n"):
        if line and (row := json.loads(line)):
            yield row, extract_choice(row[reply], row["options"], row["question"]), row[label]


def other_languages():
    """The outcomes in each language, on model-written replies that the rules were not written for."""
    outcomes = {}
    for row in map(json.loads, OTHER_LANGUAGES.read_text(encoding="utf-8").splitlines()):
        choice = extract_choice(row["reply"], row["options"], row["question"])
        outcomes.setdefault(row["language"], Counter())[outcome(choice, row["chosen"])] += 1
    return outcomes


def outcome(choice, label):
    if label is None:
        return "no label, none read" if choice.option is None else "no label, one read"
    return "none" if choice.option is None else "same" if LETTERS[choice.option] == label else "another"


if __name__ == "__main__":
    for name in FILES:
        found = list(readings(Path(sys.argv[1]), name))
        outcomes = Counter(outcome(choice, label) for _, choice, label in found)
        print(name, len(found), dict(outcomes), dict(Counter(choice.rule for _, choice, _ in found)))
    for language, outcomes in other_languages().items():
        print(language, dict(outcomes))
