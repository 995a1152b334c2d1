"""A small trained network says what matters in a visit, and which errors could harm."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from clinjudge.core.questions import CATEGORIES
from clinjudge.judge.wording import readable
from clinjudge.models.local.loading import by_length
from clinjudge.text.segment import Segment

NEEDED, MAJOR, CONTINUES = range(3)
"""These are a passage's first logits. It holds a fact for the note, or a major one, or it needs the passage before."""
_WINDOW_TOKENS, _PIECE_TOKENS, _TOKENS_AT_ONCE, _MEMORY = 160, 160, 1024, 96


class Piece(NamedTuple):
    """A piece holds a short text's tokens, and where each stands in it."""

    ids: list[int]
    spans: list[tuple[int, int]]


class TriageNetwork(nn.Module):
    """One encoder has a head for each task. A head's last logits are those of the categories."""

    def __init__(self, encoder: Any, tokenizer: Any) -> None:
        super().__init__()
        self.encoder, self._tokenizer, width = encoder, tokenizer, encoder.config.hidden_size
        self.heads = nn.ModuleDict(
            {
                "visit": nn.GRU(width + 1, _MEMORY, bidirectional=True),
                "passage": nn.Linear(width + 2 * _MEMORY, 3 + len(CATEGORIES)),
                "word": nn.Linear(width, 1),
                "error": nn.Linear(width, 1 + len(CATEGORIES)),
                "omission": nn.Linear(width, 1 + len(CATEGORIES)),
                "withdrawal": nn.Linear(width, 1),
            }
        )

    def pieces(self, texts: Sequence[str]) -> list[Piece]:
        if not texts:
            return []
        found = self._tokenizer(
            list(texts),
            add_special_tokens=False,
            truncation=True,
            max_length=_PIECE_TOKENS,
            return_offsets_mapping=True,
        )
        # A text of fillers alone has no token, and still needs a vector.
        unknown = Piece([self._tokenizer.unk_token_id], [(0, 0)])
        return [
            Piece(*own) if own[0] else unknown for own in zip(found["input_ids"], found["offset_mapping"], strict=True)
        ]

    def passages(self, pieces: Sequence[Piece]) -> tuple[Tensor, list[Tensor]]:
        """Return each passage's logits, and for each of its tokens the logit of being a key word."""
        windows: list[list[Piece]] = [[]]
        for piece in pieces:
            if sum(len(own.ids) for own in (*windows[-1], piece)) > _WINDOW_TOKENS:
                windows.append([])
            windows[-1].append(piece)
        states = [own for window in self._states(windows) for own in window]
        vectors = torch.stack([own.mean(dim=0) for own in states])
        places = torch.linspace(0, 1, len(pieces), device=vectors.device)[:, None]
        in_context, _ = self.heads["visit"](torch.cat([vectors, places], dim=1))
        words = self.heads["word"](torch.cat(states))[:, 0].split([len(own) for own in states])
        return self.heads["passage"](torch.cat([vectors, in_context], dim=1)), list(words)

    def words(self, pieces: Sequence[Piece]) -> list[Tensor]:
        """Return the same logits of key words, for pieces that are each read alone."""
        return [self.heads["word"](states)[:, 0] for [states] in self._states([[piece] for piece in pieces])]

    def statements(self, head: str, rows: Sequence[Sequence[str]]) -> Tensor:
        """Return the logits of each row's first text, which is read beside the others. The first is that of a yes."""
        states = self._states([self.pieces(row) for row in rows])
        logits: Tensor = self.heads[head](torch.stack([own[0].mean(dim=0) for own in states]))
        return logits

    def _states(self, rows: Sequence[Sequence[Piece]]) -> list[list[Tensor]]:
        """Encode the pieces of each row together, and return the vectors of each piece's tokens."""
        first, between = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        tokens = [[first, *(token for piece in row for token in (*piece.ids, between))] for row in rows]
        found: dict[int, list[Tensor]] = {}
        for batch in by_length([len(own) for own in tokens], _TOKENS_AT_ONCE):
            padded = self._tokenizer.pad(
                {"input_ids": [tokens[at] for at in batch]}, pad_to_multiple_of=8, return_tensors="pt"
            )
            encoded = self.encoder(**padded.to(self.encoder.device)).last_hidden_state.float()
            for at, states in zip(batch, encoded, strict=True):
                parts = states[1 : len(tokens[at])].split([len(piece.ids) + 1 for piece in rows[at]])
                found[at] = [part[:-1] for part in parts]
        return [found[at] for at in range(len(rows))]


def spoken_texts(segments: Sequence[Segment]) -> list[str]:
    """Return each passage as the network reads it. A dash marks a new turn, since speakers go by any name."""
    return [
        "- " * (at == 0 or own.speaker != segments[at - 1].speaker) + readable(own.text)
        for at, own in enumerate(segments)
    ]
