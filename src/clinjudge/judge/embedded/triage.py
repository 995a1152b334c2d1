"""Run the triage network, which says what matters in a visit and which errors could harm."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from clinjudge.core.questions import CATEGORIES, Category
from clinjudge.judge.wording import terms_in
from clinjudge.models.local.checkpoints import Checkpoint
from clinjudge.models.local.encoders import weights_label
from clinjudge.models.local.loading import load_model, load_part
from clinjudge.text.segment import Segment

if TYPE_CHECKING:
    from clinjudge.judge.embedded.triage_network import TriageNetwork

WEIGHTS, WITHDRAWALS = "triage.safetensors", "withdrawals.safetensors"
_MOST_PASSAGES = 3


class Harm(NamedTuple):
    major: float
    """This is the chance that the error, or the omission, could harm."""
    category: Category


Utterance = tuple[Sequence[Segment], Harm]


class Triage:
    """Its methods block, and so belong in the model's thread."""

    def __init__(self, checkpoint: Checkpoint, folder: Path) -> None:
        self._checkpoint, self._weights, self._withdrawals = checkpoint, folder / WEIGHTS, folder / WITHDRAWALS
        self.labels = [weights_label(checkpoint, own) for own in (self._weights, self._withdrawals)]

    def load(self) -> None:
        for weights in (self._weights, self._withdrawals):
            _loaded(self._checkpoint, weights)

    def utterances(self, transcript: Sequence[Segment]) -> Iterator[Utterance]:
        """Group each passage with any that it needs, such as the question it answers, and weigh leaving them out."""
        from clinjudge.judge.embedded.triage_network import CONTINUES, MAJOR, spoken_texts

        logits, _ = self._network.passages(self._network.pieces(spoken_texts(transcript)))
        chances, start = logits[:, :3].sigmoid().tolist(), 0
        for end in range(1, len(transcript) + 1):
            if end == len(transcript) or chances[end][CONTINUES] < 0.5 or end - start == _MOST_PASSAGES:
                category = CATEGORIES[int(logits[start:end, 3:].sum(dim=0).argmax())]
                yield transcript[start:end], Harm(max(own[MAJOR] for own in chances[start:end]), category)
                start = end

    def key_terms(self, texts: Sequence[str]) -> Sequence[Mapping[str, float]]:
        """Return, for each text, every term's chance of being one that carries its fact."""
        pieces, found = self._network.pieces(texts), []
        for text, piece, logits in zip(texts, pieces, self._network.words(pieces), strict=True):
            at = dict(zip((start for start, _ in piece.spans), logits.sigmoid().tolist(), strict=True))
            words = sorted((at.get(word.start(), 0.0), word.group()) for word in re.finditer(r"[^\W_]+", text))
            found.append({term: chance for chance, word in words for term in sorted(terms_in(word))})
        return found

    def harms(self, of: Literal["error", "omission"], rows: Sequence[Sequence[str]]) -> list[Harm]:
        """A row holds a statement, and for an error the evidence too."""
        logits = self._network.statements(of, rows) if rows else ()
        return [Harm(float(own[0].sigmoid()), CATEGORIES[int(own[1:].argmax())]) for own in logits]

    def withdrawals(self, rows: Sequence[Sequence[str]]) -> list[float]:
        """Return each statement's chance of being taken back in its sequel. This has an adapter of its own."""
        logits = _loaded(self._checkpoint, self._withdrawals).statements("withdrawal", rows) if rows else ()
        return [float(own.sigmoid()) for own in logits]

    @property
    def _network(self) -> "TriageNetwork":
        return _loaded(self._checkpoint, self._weights)


@functools.lru_cache(maxsize=2)
def _loaded(checkpoint: Checkpoint, weights: Path) -> "TriageNetwork":
    from safetensors.torch import load_file

    from clinjudge.judge.embedded.triage_network import TriageNetwork

    encoder = load_model(checkpoint, "AutoModel", adapter=weights)
    network = TriageNetwork(encoder, load_part(checkpoint, "AutoTokenizer"))
    heads = {name.removeprefix("heads."): own for name, own in load_file(weights).items() if name.startswith("heads.")}
    for unused in network.heads.keys() - {name.partition(".")[0] for name in heads}:
        del network.heads[unused]
    network.heads.load_state_dict(heads)
    return network.to(encoder.device).eval().requires_grad_(False)
