"""Finds the faults of a table that make true notes score low: placeholder transcripts, and those of other rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from clinjudge.notes.reading import Note
from clinjudge.runs.plan import some_notes
from clinjudge.text.stems import content_stems

_MOST_EXAMINED, _NEAREST_ENCOUNTERS = 200, 500
_LONGEST_PLACEHOLDER_WORDS = 12
_LITTLE, _MUCH, _FEWEST_SHARED = 0.15, 0.5, 3


def transcript_warnings(notes: Sequence[Note], low: Sequence[int]) -> Iterator[str]:
    """`low`: the positions of the notes whose veracity is low."""
    stems = cache(content_stems)
    encounters: dict[str, set[str]] = defaultdict(set)
    for note in notes if low else ():
        encounters[note.transcript].add(note.id)
    places = {transcript: at for at, transcript in enumerate(encounters)}
    transcripts = list(places)
    placeholders, misplaced = [], []
    for note in (notes[position] for position in low[:_MOST_EXAMINED]):
        words = stems(note.text)
        own = len(words & stems(note.transcript))
        is_brief = len(note.transcript.split(maxsplit=_LONGEST_PLACEHOLDER_WORDS)) <= _LONGEST_PLACEHOLDER_WORDS
        is_a_stand_in = (is_brief and ":" not in note.transcript) or len(encounters[note.transcript]) > 2
        if is_a_stand_in and own <= _LITTLE * len(words):
            placeholders.append(note)
            continue
        at = places[note.transcript]
        others = transcripts[max(0, at - _NEAREST_ENCOUNTERS) : at + _NEAREST_ENCOUNTERS]
        best = max(len(words & stems(other)) for other in others)
        if best >= max(_MUCH * len(words), 1.5 * own, own + _FEWEST_SHARED):
            misplaced.append(note)
    more = ", and there may be more" * (len(low) > _MOST_EXAMINED)
    if placeholders:
        yield (
            f"{some_notes(placeholders)} beside a transcript that looks like a placeholder. That is the likely cause "
            f"of the low veracity{more}. Check the 'transcript' column."
        )
    if misplaced:
        yield (
            f"{some_notes(misplaced)} much closer to another row's transcript. Transcripts in the wrong rows are the "
            f"likely cause of the low veracity{more}. Check how the table was joined."
        )
