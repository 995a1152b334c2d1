"""Render and encode prompts for a transformers model on this machine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.local.checkpoints import (
    Checkpoint,
    LoadPolicy,
    find_checkpoint,
    portable_folder,
    portable_name,
    require_local_extra,
)
from clinjudge.models.local.loading import load_model, load_part
from clinjudge.models.options import HF_PREFIX
from clinjudge.models.requests import Turn

CUE = "Answer:"
_LARGEST_DEFAULT_CONTEXT = 32_768
_LENGTH_SETTINGS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")


@dataclass(frozen=True)
class UnderTest:
    """Holds the settings of a local model whose work is to be scored."""

    batch_size: int | None = None
    chat_template: bool = True
    trust_remote_code: bool = False
    must_chat: bool = False
    """A model without a chat template is refused, as a judge always is. A benchmark's prompts suit a plain one too."""


class TextSpec(NamedTuple):
    """Holds the arguments that make the same `LocalText` on a worker."""

    model: str
    fetched: Path | None
    context: int | None
    tested: UnderTest | None


def text_checkpoint(model: str, fetched: Path | None, tested: UnderTest | None) -> Checkpoint:
    require_local_extra(f"The model {model}")
    policy = LoadPolicy(older_weights=True, code=tested.trust_remote_code) if tested else LoadPolicy()
    return find_checkpoint(model.removeprefix(HF_PREFIX), fetched, policy)


class LocalText:
    def __init__(self, model: str, fetched: Path | None, context: int | None, tested: UnderTest | None) -> None:
        self.checkpoint = text_checkpoint(model, fetched, tested)
        self.config = load_part(self.checkpoint, "AutoConfig")
        self.tokenizer = load_part(self.checkpoint, "AutoTokenizer")
        self.has_encoder = bool(self.config.is_encoder_decoder)
        self.is_chat = bool(self.tokenizer.chat_template) and not self.has_encoder
        if not self.is_chat and (not tested or tested.must_chat):
            raise ClinjudgeError(f"{model} is no chat model: it has no chat template. Name an instruct model.")
        if any(name.endswith(("MaskedLM", "Classification")) for name in self.config.architectures or ()):
            raise ClinjudgeError(f"{model} is an encoder, and writes no text. Name a causal or encoder-decoder model.")
        self.is_chat &= not tested or tested.chat_template
        name = HF_PREFIX + portable_name(model.removeprefix(HF_PREFIX))
        self.spec = TextSpec(name, portable_folder(fetched), context, tested)
        self.context_tokens = self._context(context)
        added = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        special = sorted({*added, *self.tokenizer.all_special_tokens}, key=len, reverse=True)
        self._special = re.compile("|".join(re.escape(token) for token in special if len(token) > 2) or "(?!)")

    def load(self, *, exact: bool = False) -> Any:
        auto_class = "AutoModelForSeq2SeqLM" if self.has_encoder else "AutoModelForCausalLM"
        return load_model(self.checkpoint, auto_class, exact=exact, gpu_dtype="auto")

    def escape_special_tokens(self, text: str) -> str:
        """Break up special tokens, so that a user's text cannot end its own turn."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)

    def render(self, turns: Sequence[Turn], *, cued: bool = False) -> str:
        """Render turns as a prompt. If `cued`, or without a chat template, the reply has begun with "Answer:"."""
        if not self.is_chat:
            pieces = (f"\n{CUE} {t.removeprefix(CUE).strip()}\n\n" if role == "assistant" else t for role, t in turns)
            return f"{self.escape_special_tokens(''.join(pieces))}\n{CUE}"
        chat = [{"role": role, "content": self.escape_special_tokens(text)} for role, text in turns]
        chat += [{"role": "assistant", "content": CUE}] if cued else []
        return str(
            self.tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=not cued, continue_final_message=cued
            )
        )

    def encode(self, prompt: str) -> list[int]:
        # A chat template writes its own special tokens.
        ids = list(self.tokenizer.encode(prompt, add_special_tokens=not self.is_chat))
        closed = not (self.is_chat or self.has_encoder) and ids[-1:] == [self.tokenizer.eos_token_id]
        return ids[:-1] if closed else ids

    def _context(self, asked: int | None) -> int:
        lengths = (getattr(self.config.get_text_config(), name, None) for name in _LENGTH_SETTINGS)
        trained: int | None = next(filter(None, lengths), None)
        if trained is None or hasattr(self.config, "relative_attention_num_buckets"):
            # Nothing in such a model ends at a fixed length, so the user may go past the one that it was trained on.
            return asked or min(trained or self.tokenizer.model_max_length, _LARGEST_DEFAULT_CONTEXT)
        return min(asked or _LARGEST_DEFAULT_CONTEXT, trained)
