"""Finds the faults of a table that make true notes score low: placeholder transcripts, and those of other rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from clinjudge.core.case import Case, Notice
from clinjudge.text.stems import content_stems

_MOST_EXAMINED, _NEAREST_ENCOUNTERS = 200, 500
_LONGEST_PLACEHOLDER_WORDS = 12
_LITTLE, _MUCH, _FEWEST_SHARED = 0.15, 0.5, 3


def transcript_warnings(notes: Sequence[Case], low: Sequence[int]) -> Iterator[Notice]:
    """Examine the notes at the positions in `low`, whose veracity is low."""
    stems = cache(content_stems)
    encounters: dict[str, set[str]] = defaultdict(set)
    for note in notes if low else ():
        encounters[note.source].add(note.id)
    places = {transcript: at for at, transcript in enumerate(encounters)}
    transcripts = list(places)
    placeholders, misplaced = [], []
    for note in (notes[position] for position in low[:_MOST_EXAMINED]):
        words = stems(note.text)
        own = len(words & stems(note.source))
        is_brief = len(note.source.split(maxsplit=_LONGEST_PLACEHOLDER_WORDS)) <= _LONGEST_PLACEHOLDER_WORDS
        is_a_stand_in = (is_brief and ":" not in note.source) or len(encounters[note.source]) > 2
        if is_a_stand_in and own <= _LITTLE * len(words):
            placeholders.append(note)
            continue
        at = places[note.source]
        others = transcripts[max(0, at - _NEAREST_ENCOUNTERS) : at + _NEAREST_ENCOUNTERS]
        best = max(len(words & stems(other)) for other in others)
        if best >= max(_MUCH * len(words), 1.5 * own, own + _FEWEST_SHARED):
            misplaced.append(note)
    more = ", and there may be more" * (len(low) > _MOST_EXAMINED)
    if placeholders:
        yield Notice(
            f"beside a transcript that looks like a placeholder. That is the likely cause of the low veracity{more}. "
            "Check the 'transcript' column.",
            placeholders,
        )
    if misplaced:
        yield Notice(
            "much closer to another row's transcript. Transcripts in the wrong rows are the likely cause of the low "
            f"veracity{more}. Check how the table was joined.",
            misplaced,
        )
