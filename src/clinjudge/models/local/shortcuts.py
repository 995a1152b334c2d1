"""Leave out work that cannot change a DeBERTa classifier's output: about a quarter of it, for short inputs."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any


def classify(model: Any, inputs: Mapping[str, Any]) -> Any:
    """Return the logits of any sequence classifier."""
    import torch

    with torch.inference_mode(), ExitStack() as stack:
        if shortcuts_hold(model):
            stack.enter_context(shortcuts(model, inputs["input_ids"].shape[1]))
        return model(**inputs).logits.float()


@functools.lru_cache(maxsize=2)
def shortcuts_hold(model: Any) -> bool:
    """Try a loaded model with and without the shortcuts, since they rest on transformers' inner workings."""
    import torch

    if model.config.model_type != "deberta-v2":
        return False
    tokens = torch.arange(1, 1000, 97, device=model.device).unsqueeze(0) % model.config.vocab_size
    with torch.inference_mode():
        plain = model(tokens).logits.float()
        try:
            with shortcuts(model, tokens.shape[1]):
                short = model(tokens).logits.float()
        except (AttributeError, TypeError, ValueError, IndexError, RuntimeError):
            return False
    return bool(torch.allclose(plain, short, atol=1e-3 if model.dtype == torch.float32 else 0.1))


@contextmanager
def shortcuts(model: Any, length: int) -> Iterator[None]:
    encoder = model.deberta.encoder
    attentions = [layer.attention.self for layer in encoder.layer]
    reach, embeddings = attentions[0].pos_ebd_size, encoder.get_rel_embedding()
    needed = min(length, reach)
    # The classifier reads the first token alone, so the last layer need not finish the others. Two are kept, since a
    # product of one row is rounded in another way, which would make a pair's logits depend on its batch.
    hook = encoder.layer[-1].attention.register_forward_hook(lambda _, __, out: (out[0][:, :2], *out[1:]))
    try:
        # Every layer scores each token against every distance that the model knows, though few can occur.
        encoder.get_rel_embedding = lambda: embeddings[reach - needed : reach + needed]
        for attention in attentions:
            attention.pos_ebd_size = needed
        yield
    finally:
        hook.remove()
        del encoder.get_rel_embedding
        for attention in attentions:
            attention.pos_ebd_size = reach
