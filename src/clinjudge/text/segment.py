"""The unit that prompts number and evidence points at."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Segment:
    """About a sentence. `text` is exactly `source_text[start:end]`."""

    source: str
    """`transcript`, `context`, `note` or `reference`."""
    start: int
    end: int
    text: str
    speaker: str | None = None
    time: float | None = None
    """Seconds into the recording."""
    section: str | None = None
    topic: str | None = None
    """A label that an earlier sentence set and that still holds, such as "Hypertension" or "Left knee"."""
