"""A change is a set of edits to a note, or to its transcript, at places that the transcript supports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clinjudge.analysis.probe.transcript_index import TranscriptIndex, content_words
from clinjudge.text.phrases import capitalised
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span

CLAUSE_WORDS = 5
# After these, another value may be just as true: "under 100", "no fever for 2 weeks".
_LOOSE = re.compile(
    r"(?:\b(?:no|not|never|denies|without)\b[^,;]*|"
    r"(?:\b(?:under|over|above|below|than|least|most|up to|within)|[<>]) ?)$",
    re.I,
)


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Change:
    edits: Sequence[Edit]
    sentence: Segment | None = None
    """This sentence is made wrong, or deleted."""
    was: str = ""
    """This word tells the facts concerned from the sentence's others."""
    becomes: str = ""
    spoken: Sequence[Edit] = ()
    """These edits are to the transcript."""
    names: tuple[str, ...] = ()
    """The change is an omission, and a finding names it with any of these words."""

    def moved(self, span: Span) -> Span:
        """Return where a span stands after the change. Text that is inserted at either end stays outside."""
        start, end = span
        growth = [(edit, len(edit.text) - (edit.end - edit.start)) for edit in self.edits]
        return (
            start + sum(by for edit, by in growth if edit.end <= start),
            end + sum(by for edit, by in growth if edit.start < end),
        )

    def faulty_span(self) -> Span:
        """Return where the error stands in the changed note."""
        if self.sentence:
            return self.moved((self.sentence.start, self.sentence.end))
        added = self.edits[0]
        return added.start, added.start + len(added.text)


@dataclass(frozen=True)
class ProbedNote:
    """This holds a note, with what its transcript supports."""

    text: str
    sentences: Sequence[Segment]
    transcript: TranscriptIndex

    def matches(self, pattern: str) -> Iterator[tuple[Segment, re.Match[str]]]:
        return ((s, match) for s in self.sentences for match in re.finditer(pattern, s.text, re.I))

    def supported(self, pattern: str) -> Iterator[tuple[Segment, re.Match[str]]]:
        """Yield the matches that the transcript has too, among the same words."""
        return (
            (sentence, match)
            for sentence, match in self.matches(pattern)
            if self.transcript.supports(_around(match), match[1]) and not _LOOSE.search(sentence.text[: match.start()])
        )

    def is_new(self, words: str) -> bool:
        return not self.transcript.mentions(words) and not content_words(words) & content_words(self.text)


def edited(text: str, edits: Sequence[Edit]) -> str:
    """Return the changed text. Edits at one place keep their order."""
    for edit in reversed(sorted(edits, key=lambda edit: edit.start)):  # noqa: C413
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def deleted(sentences: Sequence[Segment], names: tuple[str, ...]) -> Change:
    return Change([Edit(own.start, own.end, "") for own in sentences], sentences[0], names=names)


def _around(match: re.Match[str]) -> str:
    before = re.split(r"[,;] ", match.string[: match.start()])[-1].split()[-CLAUSE_WORDS:]
    after = re.split(r"[,;] ", match.string[match.end() :])[0].split()[:CLAUSE_WORDS]
    return " ".join([*before, match.group(), *after])


def replaced(sentence: Segment, span: tuple[int, int], new: str) -> Change:
    old = sentence.text[slice(*span)]
    return Change([Edit(sentence.start + span[0], sentence.start + span[1], cased_like(old, new))], sentence, old, new)


def cased_like(old: str, new: str) -> str:
    return capitalised(new) if old[0].isupper() else new
