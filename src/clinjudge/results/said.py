"""Find where the transcript speaks of an item that a note left out, if the judge did not say."""

from collections.abc import Iterable

from clinjudge.core.measure import Measure
from clinjudge.core.records import VerdictRecord
from clinjudge.judge.wording import closest_segment
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import transcript_segments


def is_an_omission(measure: Measure, record: VerdictRecord) -> bool:
    return measure.grades_harm and not measure.checks_claims and record.passed is False and record.expected == "yes"


def where_said(omissions: Iterable[VerdictRecord], transcript: str) -> dict[str, Segment]:
    """Return the closest sentence by item_id, for those that cite none. It is a guess by words, and no evidence."""
    uncited = [own for own in omissions if all(quote.source != "transcript" for quote in own.evidence)]
    segments = transcript_segments(transcript) if uncited else []
    return {own.item_id: found for own in uncited if (found := closest_segment(own.item, segments))}
