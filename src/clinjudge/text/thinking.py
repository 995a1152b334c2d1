"""Finds the reasoning that a model writes before its answer, and that is no part of it."""

import re

_MARKS = (
    *((f"<{name}>", f"</{name}>") for name in ("think", "thinking", "thought", "thoughts", "reasoning", "seed:think")),
    ("[THINK]", "[/THINK]"),  # Magistral
    ("<unused94>", "<unused95>"),  # MedGemma
    ("<|channel>", "<channel|>"),  # Gemma 4
    ("<|channel|>analysis", "<|channel|>final<|message|>"),  # gpt-oss
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("◁think▷", "◁/think▷"),
)
MARK_TOKENS = frozenset({*(mark for pair in _MARKS for mark in pair), "<|channel|>", "<|message|>"})
"""A tokenizer must not drop these with its other special tokens, or the thinking would pass for the answer."""

_OPENS, _CLOSES = ("|".join(re.escape(pair[side]) for pair in _MARKS) for side in (0, 1))
_FIRST_SIGNS = {mark[0] for mark in MARK_TOKENS}
_ANY_MARK = re.compile(f"{_OPENS}|({_CLOSES})", re.I)
_BLOCK = re.compile(
    "|".join(rf"{re.escape(opens)}.*?(?:{re.escape(closes)}|\Z)" for opens, closes in _MARKS), re.I | re.S
)
_OPENING_IN_WORDS = re.compile(
    r"\s*+## Thinking\s.*?^## Final Response\b|"  # HuatuoGPT-o1
    r"\s*+Thinking\.\.\.\s.*?^\.\.\.done thinking\.|"  # Ollama's command
    r"\s*+analysis.*?assistantfinal",  # gpt-oss, decoded without its special tokens
    re.M | re.S,
)


def without_thinking(reply: str, *, keep_offsets: bool = False) -> str:
    """Remove the thinking. With `keep_offsets`, spaces stand in its place. Otherwise line endings are unified too."""
    text = reply if keep_offsets else reply.replace("\r\n", "\n").replace("\r", "\n")
    pieces, at = [], 0
    for start, end in thinking_spans(text):
        pieces += [text[at:start], " " * (end - start) * keep_offsets]
        at = end
    return "".join([*pieces, text[at:]])


def thinking_spans(text: str) -> list[tuple[int, int]]:
    first = _ANY_MARK.search(text) if any(sign in text for sign in _FIRST_SIGNS) else None
    # Some chat templates open the block themselves, so only its end is in the reply.
    opening = first if first and first[1] else _OPENING_IN_WORDS.match(text)
    start = opening.end() if opening else 0
    return [(0, start)] * bool(start) + [block.span() for block in (_BLOCK.finditer(text, start) if first else ())]
