"""Lines a judge's verdicts up with the clinicians' labels, and measures their agreement."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import clinjudge
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import auroc, kappa

LETTERS_FILE = Path(__file__).with_name("model_labels") / "llm_verdicts.json"
STORE = Path("runs/benchmarks")
RANKS = {"no": 0.0, "unclear": 0.5, "yes": 1.0}


@dataclass(frozen=True)
class Mark:
    conversation: str
    system: str
    labels: tuple
    verdict: str
    score: float

    @property
    def note(self):
        return f"{self.conversation} {self.system}"


def judged(rows, measure, **options):
    """By the embedded judge. Its models' outputs are kept, so that a second run takes minutes less."""
    folders = {"out": STORE / "last", "cache": STORE}
    return clinjudge.score(rows, only=measure, overwrite=True, progress=False, **folders, **options)


def lines_by_note(run):
    lines = {}
    for line in run.verdicts.astype(object).where(run.verdicts.notna(), None).to_dict("records"):
        lines.setdefault((line["id"], line["system"]), []).append(line)
    return lines


def sentence_marks(run, notes):
    """A sentence takes its worst fact, and passes if it has none."""
    lines, marks = lines_by_note(run), []
    for note in notes:
        own = lines.get((note.id, note.system), [])
        for at, sentence in enumerate(note.sentences):
            start, end = sentence.span
            if own and own[0]["origin"] == "given":
                facts = [own[at]]
            else:
                facts = [line for line in own if line["note_span"][0] < end and start < line["note_span"][1]]
            marks.append(_worst(note, sentence, facts))
    return marks


def item_marks(run, notes):
    lines = lines_by_note(run)
    return [_worst(n, item, [line]) for n in notes for item, line in zip(n.items, lines[n.id, n.system], strict=True)]


def saved_marks(trial, notes):
    """The model's answers that benchmarks.llm_prompts kept."""
    letters = json.loads(LETTERS_FILE.read_text(encoding="utf-8"))["trials"][trial]["verdicts"]
    words = {word[0]: word for word in RANKS}
    return [
        Mark(note.id, note.system, marked.labels, words[letter], RANKS[words[letter]])
        for note in notes
        if (own := letters.get(f"{note.id} {note.system}"))
        for marked, letter in zip(note.items if trial.startswith("recall") else note.sentences, own, strict=True)
    ]


def agreement(marks):
    """AUROC where the raters agree, and kappa of `yes` against the rest, as a mean over the raters."""
    labels = np.array([mark.labels for mark in marks], float)
    passed = np.array([mark.verdict == "yes" for mark in marks], float)
    scores, agreed = np.array([mark.score for mark in marks]), np.ptp(labels, axis=1) == 0

    def statistics(rows):
        kappas = [kappa(passed[rows], rater) for rater in labels[rows].T]
        rows = rows[agreed[rows]]
        return {"AUROC": auroc(scores[rows], labels[rows, 0]), "kappa": None if None in kappas else np.mean(kappas)}

    return shown(bootstrap(statistics, [mark.conversation for mark in marks], seed=0)) + f"  n={len(marks)}"


def shown(figures):
    return "  ".join(
        f"{name} {figure.value:.3f}" + (" ({:.2f} to {:.2f})".format(*figure.interval) if figure.interval else "")
        for name, figure in figures.items()
    )


def _worst(note, marked, lines):
    """An item that the judge skipped does not pass."""
    verdicts = [line["verdict"] or "no" for line in lines]
    scores = [RANKS[v] if line["support"] is None else line["support"] for line, v in zip(lines, verdicts, strict=True)]
    return Mark(
        note.id, note.system, marked.labels, min(verdicts, key=RANKS.get, default="yes"), min(scores, default=1)
    )
