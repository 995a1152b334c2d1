"""In blind rating, after Med-Flamingo, the systems' outputs stand side by side, unnamed and shuffled."""

import random
from dataclasses import dataclass

from clinjudge.app.ratings.scales import Scale, choices_for
from clinjudge.app.ratings.study import IMAGE_PIXELS, Output, Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.report.page.view import thumbnail
from clinjudge.results.ratings import Rating


@dataclass(frozen=True)
class Prediction:
    key: str
    text: str
    answers: dict[str, str]
    """These are this rater's answers so far, by question."""


@dataclass(frozen=True)
class BlindCase:
    """This is all that a rater is shown. It holds no system's name and no verdict."""

    source: str
    context: str
    reference: str
    images: list[str | None]
    """These are URLs. An image that has moved since the run has none."""
    predictions: list[Prediction]


class BlindRating:
    def __init__(self, study: Study, rater: str, scale: Scale) -> None:
        self._study, self._rater, self._scale = study, rater, scale
        self._given = {(a.subject, a.question): a.value for a in study.store.history(rater, scale.key)}
        self._asked = [criterion.question for criterion in scale.rubric.criteria]
        self.done = [all((o.key, q) in self._given for o in case for q in self._asked) for case in study.cases]

    def case(self, number: int) -> BlindCase:
        outputs = self._in_order(number)
        notes = [self._study.load(output.position).note for output in outputs]
        predictions = [
            Prediction(
                own.key, note.note, {q: self._given[own.key, q] for q in self._asked if (own.key, q) in self._given}
            )
            for own, note in zip(outputs, notes, strict=True)
        ]
        source, context, reference = (
            "\n\n".join(dict.fromkeys(filter(None, (getattr(note, name) for note in notes))))
            for name in ("transcript", "context", "reference")
        )
        images = [thumbnail(path, IMAGE_PIXELS) for path in notes[0].images]
        return BlindCase(source, context, reference, images, predictions)

    def answer(self, key: str, criterion: int, value: str) -> None:
        output, asked = self._study.output(key), dict(enumerate(self._scale.rubric.criteria)).get(criterion)
        if asked is None or value not in choices_for(asked):
            raise ClinjudgeError("That answer is not on this scale. Choose another.")
        self._study.store.add(
            Rating(self._rater, self._scale.key, output.key, asked.question, output.id, output.system, value)
        )

    def _in_order(self, number: int) -> list[Output]:
        outputs = sorted(self._study.cases[number], key=lambda output: output.system)
        return random.Random(digest(self._rater, outputs[0].id)).sample(outputs, len(outputs))
