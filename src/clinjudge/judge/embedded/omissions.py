"""Choose what a note of a visit should record. The embedded judge cannot write, so each item quotes the transcript."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from clinjudge.core.questions import DraftedItem
from clinjudge.judge.embedded.calibration import Calibration
from clinjudge.judge.embedded.triage import Triage, Utterance
from clinjudge.judge.embedded.verdicts import KEY_FROM, CheckedClaim
from clinjudge.judge.embedded.withdrawals import with_sequel
from clinjudge.judge.wording import readable
from clinjudge.text.phrases import capitalised
from clinjudge.text.segment import Segment

_REPEATS_FROM = 0.8
_ASSENT = re.compile(r"\b(?:mm-hmm|uh-huh)\b", re.I)
"""These answer a question, and would be lost with the fillers."""
_QUOTE = re.compile(r"(?:[^“”:\n]{1,60}: )?“([^“”]++)” ?")


def drafted_items(transcript: Sequence[Segment], triage: Triage, calibration: Calibration) -> list[DraftedItem]:
    """Return what matters most, in the order in which it was said. What is said twice counts once."""
    ranked = sorted((own for own in triage.utterances(transcript) if quoted(own[0])), key=lambda own: -own[1].major)
    standing = _standing(
        [own for own in ranked if own[1].major >= calibration.listed_from], transcript, triage, calibration
    )
    # One item always stays, so that even a note of small talk has a score.
    listed = standing or [(said, harm._replace(major=0)) for said, harm in ranked[:1]]
    texts = [quoted(said) for said, _ in listed]
    keys = triage.key_terms([spoken_words(text) or "" for text in texts])
    items: dict[int, DraftedItem] = {}
    for at, (said, harm) in enumerate(listed):
        shares = (min(_share_within(keys[at], keys[own]), _share_within(keys[own], keys[at])) for own in items)
        has_a_key = max(keys[at].values(), default=0) >= KEY_FROM
        if at == 0 or (has_a_key and max(shares) < _REPEATS_FROM):
            least = calibration.listed_from if harm.category == "allergy" else calibration.critical_from
            is_critical = has_a_key and harm.major >= least
            items[at] = DraftedItem(texts[at], "critical" if is_critical else "important", harm.category, tuple(said))
    return sorted(items.values(), key=lambda item: item.evidence[0].start)


def _standing(
    said: Sequence[Utterance], transcript: Sequence[Segment], triage: Triage, calibration: Calibration
) -> list[Utterance]:
    """Leave out what is taken back. An allergy stays, since what follows it often takes back a drug instead."""
    after = {own: at + 1 for at, own in enumerate(transcript)}
    doubtful = [own for own in said if own[1].category != "allergy" and after[own[0][-1]] < len(transcript)]
    chances = triage.withdrawals([with_sequel(passages, transcript[after[passages[-1]] :]) for passages, _ in doubtful])
    withdrawn = [own for own, chance in zip(doubtful, chances, strict=True) if chance >= calibration.withdrawn_from]
    return [own for own in said if own not in withdrawn]


def quoted(said: Sequence[Segment]) -> str:
    """Write passages as an item: Doctor: “Any allergies?” Patient: “Yes, penicillin.”"""
    turns = []
    for speaker, own in groupby(said, lambda segment: segment.speaker):
        text = re.sub("[“”]", '"', " ".join(segment.text for segment in own))
        if words := readable(_ASSENT.sub("mhm", text)):
            name = re.sub(r"[\s“”:]+", " ", speaker or "").strip()[:60]
            turns.append(f"{capitalised(name)}: “{words}”" if name else f"“{words}”")
    return " ".join(turns)


def spoken_words(item: str) -> str | None:
    """Return the words of an item that only quotes speech. It may have come back in a checklist or another run."""
    return " ".join(_QUOTE.findall(item)) if item and not _QUOTE.sub("", item) else None


def coverage_signs(found: CheckedClaim) -> list[float]:
    """Return what the search alone shows of whether a note records some speech, as `Calibration.missed` weighs it."""
    finding, keys = found.finding, found.keys or {}
    absent = {term: chance for term, chance in keys.items() if not found.index.has(term)}
    present = [chance for term, chance in keys.items() if term not in absent]
    return [
        finding.similarity,
        finding.chance,
        finding.overlap,
        max(absent.values(), default=0),
        max(present, default=0),
        _share_within(keys, absent),
        math.log1p(len(found.claim.split())),
    ]


def _share_within(keys: Mapping[str, float], others: Mapping[str, float]) -> float:
    """Squares let the few key terms outweigh the many others."""
    whole = sum(chance**2 for chance in keys.values())
    return sum(chance**2 for term, chance in keys.items() if term in others) / whole if whole else 0
