"""The code that trains the embedded judge, and its data."""

import asyncio
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from clinjudge.judge.embedded.calibration import TRAINED, Calibration
from clinjudge.models.local import loading
from clinjudge.models.local.checkpoints import find_checkpoint
from clinjudge.models.local.encoders import Entailer, Inference
from clinjudge.models.store import ReplyStore
from tests.tiny_models import tiny_classifier
from training import adapter
from training.calibration import DOUBTED, REFUSED, calibrated
from training.cases import public_visits, split_of, stored_cases
from training.harm_calibration import FALSE_OMISSIONS, coverage_weights
from training.visits import read_visits

RECIPE = adapter.Recipe(rate=0.005, epochs=15, batch=6)
PAIRS = [
    {"premise": "Any pain?" + " Hm." * n, "claim": claim, "label": label, "twins": n}
    for n in range(4)
    for claim, label in zip(("aaaa", "mmmm", "zzzz"), adapter.LABELS, strict=True)
]


@pytest.fixture
def tuned(monkeypatch):
    monkeypatch.setattr(loading, "cpu_has_bfloat16", lambda: False)
    monkeypatch.setattr(adapter, "cpu_has_bfloat16", lambda: False)
    folder = tiny_classifier("base", ["entailment", "neutral", "contradiction"])
    return lambda: adapter.Tuned(folder, seed=0)


def test_the_judge_reads_what_was_trained(tuned):
    def labels(path):
        with closing(ReplyStore(None)) as store:
            entailer = Entailer(find_checkpoint("base"), path)
            found = asyncio.run(entailer.infer([(pair["premise"], pair["claim"]) for pair in PAIRS], store))
        return [adapter.LABELS[np.argmax(own)] for own in found]

    (model := tuned()).fit(PAIRS, RECIPE, Path("state.pt"))
    adapter.save_adapter(model.model, path := Path("adapter.safetensors"))
    assert labels(path) == [pair["label"] for pair in PAIRS] != labels(None)


def test_training_that_was_stopped_ends_with_the_same_weights(tuned, monkeypatch):
    def trained(name):
        losses = (model := tuned()).fit(PAIRS, RECIPE, Path(f"{name}.pt"))
        adapter.save_adapter(model.model, Path(name))
        return losses, Path(name).read_bytes()

    def stopping(*given):
        calls.append(1)
        if len(calls) == 12:
            raise KeyboardInterrupt
        return loss(*given)

    monkeypatch.setattr(adapter, "_LEAST_FILLED", 0)  # one pass for each of the 30 steps
    whole, loss, calls = trained("whole"), adapter._loss, []
    monkeypatch.setattr(adapter, "_loss", stopping)
    monkeypatch.setattr(adapter, "_SAVE_EVERY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        trained("stopped")
    assert (trained("stopped"), len(calls)) == (whole, 31)


def test_the_cut_offs_refuse_the_share_of_true_lines_that_was_asked_for():
    draw = np.random.default_rng(0)
    labels = [adapter.LABELS[at % 3] for at in range(3000)]
    pairs = [
        {"premise": "", "claim": "", "twins": at, "label": label, "task": "recall" if at < 300 else "veracity"}
        for at, label in enumerate(labels)
    ]
    logits = [Inference(*(draw.normal(3 * (label == own), 1) for own in adapter.LABELS)) for label in labels]
    fitted = Calibration(**calibrated(pairs, logits))
    true = np.array([fitted.support(own) for own in logits[300::3]])
    shares = (true < fitted.no_below).mean(), (true < fitted.yes_from).mean()
    assert shares == pytest.approx((REFUSED, DOUBTED), abs=0.005)


def test_no_conversation_is_in_two_splits():
    splits = {}
    for case in stored_cases():
        splits.setdefault(case.get("source") or case["id"], set()).add(split_of(case["id"], case["file"]))
    assert {frozenset(own) for own in splits.values()} == {frozenset([name]) for name in ("train", "dev", "test")}


def test_only_visits_that_may_be_trained_on_are(public_data):
    tested = {path.stem for path in (public_data / "scribe-errors").glob("*.json")}
    visits = public_visits(public_data)
    public = {case["id"] for case in stored_cases() if "source" not in case and not case["file"].startswith("test")}
    assert public <= {id for id in visits if not id.startswith(("gp-", "gpt4-"))}
    assert (len(tested), public & tested) == (14, set())


def test_the_labels_of_harm_point_at_what_was_said_and_noted(public_data):
    for visit in read_visits(public_data, "dev"):
        assert not visit.id.startswith(("gp-", "gpt4-"))
        for fact in visit.facts:
            assert all(fact.said)
            assert all(visit.notes[name][slice(*span)].strip() for name, spans in fact.lines.items() for span in spans)


def test_speech_is_called_missed_as_often_as_was_asked_for():
    draw = np.random.default_rng(0)
    flags = dict.fromkeys(("has_a_fact", "critical", "whole"), True)
    rows = [{"signs": [draw.normal(3 * (at % 2))], "missing": bool(at % 2), **flags} for at in range(2000)]
    fitted = Calibration(coverage=coverage_weights(rows, [None] * len(rows)))
    recorded, missing = (np.mean([fitted.missed(row["signs"], None) for row in rows[at::2]]) for at in (0, 1))
    assert (recorded, missing > 0.8) == (pytest.approx(FALSE_OMISSIONS, abs=0.005), True)


def test_what_was_trained_is_under_20_megabytes():
    assert 1e6 < sum(path.stat().st_size for path in TRAINED.iterdir()) < 20e6
