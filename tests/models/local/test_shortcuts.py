import pytest

from clinjudge.judge.options import INFERENCE_MODEL
from clinjudge.models.local import shortcuts
from clinjudge.models.local.checkpoints import find_checkpoint
from clinjudge.models.local.loading import load_model, load_part

pytestmark = pytest.mark.models


def test_shortcuts_change_no_output_and_are_dropped_if_they_would():
    checkpoint = find_checkpoint(INFERENCE_MODEL)
    tokenizer, model = (
        load_part(checkpoint, "AutoTokenizer"),
        load_model(checkpoint, "AutoModelForSequenceClassification", exact=True),
    )
    assert shortcuts.shortcuts_hold(model)
    for repeats in (1, 30, 60):  # within the exact distances, within the bucketed ones, and beyond both
        premises = ["I have a dry cough. " * repeats, "No."]
        inputs = tokenizer(premises, ["She coughs."] * 2, padding=True, return_tensors="pt").to(model.device)
        plain = model(**inputs).logits.flatten().tolist()
        assert shortcuts.classify(model, inputs).flatten().tolist() == pytest.approx(plain, abs=1e-3)

    shortcuts.shortcuts_hold.cache_clear()
    model.pooler.register_forward_pre_hook(lambda _, states: (states[0].mean(dim=1, keepdim=True),))
    assert not shortcuts.shortcuts_hold(model)
