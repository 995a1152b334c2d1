"""The embedded judge's facts per second beside the prototype's, and its peak memory.

python -m benchmarks.speed DATA

The prototype is plain fp32 transformers: about 170 words retrieved for each fact, by embedding and rare words, and
cross-encoder/nli-deberta-v3-base on every one, in batches sorted by length. Loading the models is not timed.
"""

import argparse
import json
import math
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

import clinjudge
from benchmarks.labelled import read_csv, tn_eval
from benchmarks.load import measure
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.options import EMBEDDING_MODEL
from clinjudge.models.checkpoints import find_checkpoint
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

PROTOTYPE_MODEL, PREMISE_WORDS, BATCH = "cross-encoder/nli-deberta-v3-base", 170, 8
THERAPY_NOTES, MEDICAL_NOTES = 30, 10


class Prototype:
    def __init__(self):
        self.retriever = self.loaded(EMBEDDING_MODEL, AutoModel)
        self.reader = self.loaded(PROTOTYPE_MODEL, AutoModelForSequenceClassification)

    @staticmethod
    def loaded(name, auto_class):
        folder = find_checkpoint(name).folder
        return AutoTokenizer.from_pretrained(folder), auto_class.from_pretrained(folder, dtype=torch.float32).eval()

    @staticmethod
    def outputs(loaded, items, batch):
        tokenizer, model = loaded
        order = sorted(range(len(items)), key=lambda at: len(str(items[at])))
        for first in range(0, len(order), batch):
            rows = order[first : first + batch]
            inputs = tokenizer([items[at] for at in rows], padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                yield rows, inputs["attention_mask"], model(**inputs)

    def embed(self, texts):
        vectors = np.zeros((len(texts), self.retriever[1].config.hidden_size), np.float32)
        for rows, mask, output in self.outputs(self.retriever, texts, 32):
            vectors[rows] = torch.nn.functional.normalize((output.last_hidden_state * mask[..., None]).sum(1)).numpy()
        return vectors

    def pairs(self, transcript, facts):
        lines = [segment.text for segment in transcript_segments(transcript)]
        held = [set(re.findall(r"\w+", line.lower())) for line in lines]
        rarity = {w: math.log(len(lines) / count) for w, count in Counter(w for line in held for w in line).items()}
        for fact, similarity in zip(facts, self.embed(facts) @ self.embed(lines).T, strict=True):
            asked = set(re.findall(r"\w+", fact.lower())) & rarity.keys()
            overlap = [sum(rarity[w] for w in asked & line) / (sum(map(rarity.get, asked)) or 1) for line in held]
            ranked = np.argsort(-(similarity + overlap))
            fitting = np.cumsum([len(lines[at].split()) for at in ranked]) <= PREMISE_WORDS
            yield " ".join(lines[at] for at in sorted(ranked[: max(fitting.sum(), 1)])), fact

    def judge(self, rows):
        facts = {}
        for row in rows:
            facts.setdefault(row["transcript"], []).extend(row["facts"])
        pairs = [pair for transcript, own in facts.items() for pair in self.pairs(transcript, own)]
        return [output.logits for *_, output in self.outputs(self.reader, pairs, BATCH)]


def embedded(rows, **options):
    with tempfile.TemporaryDirectory() as folder:
        clinjudge.score(rows, only="veracity", out=folder, progress=False, **options)


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    therapy = [note.row_with_sentences() for note in tn_eval(data)[:THERAPY_NOTES]]
    visits = read_csv(data / "aci-bench" / "predictions" / "test1GPT-4_.csv")[:MEDICAL_NOTES]
    medical = [{"id": at, "transcript": row["Dialogues"], "note": row["note"]} for at, row in enumerate(visits)]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "notes.json").write_text(json.dumps(therapy + medical))
        peak = measure([sys.executable, "-m", "clinjudge", "score", f"{scratch}/notes.json", "--out", scratch])
        print(f"peak memory of the command: {peak.peak_megabytes:.0f} MB")

    prototype = Prototype()
    embedded([therapy[0]], thorough=True)
    for name, rows in {"TN-Eval's sentences": therapy, "ACI-Bench's facts": medical}.items():
        split = [{"facts": [fact.text for fact in split_facts(parse_note(row["note"]).claims)], **row} for row in rows]
        facts, slow = sum(len(row["facts"]) for row in split), seconds(prototype.judge, split)
        print(f"{name}, {facts} of them: the prototype {facts / slow:.2f} a second")
        for setting, thorough in (("default", False), ("thorough", True)):
            ours = seconds(embedded, rows, thorough=thorough)
            print(f"  {setting}: {facts / ours:.2f} a second, {slow / ours:.1f} times the prototype")


if __name__ == "__main__":
    main()
