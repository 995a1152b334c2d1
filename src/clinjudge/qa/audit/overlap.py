"""Find the rows that repeat others, within a set and between two."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from clinjudge.models.pictures import Picture
from clinjudge.qa.audit.entries import Entry, exact_form
from clinjudge.qa.audit.images import ImagePair, ImageSearch
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.results import FindingRow
from clinjudge.qa.audit.texts import TextPair, TextSearch

QUESTION, WORDING, MEANING, IMAGE, IMAGE_COPY = "question", "wording", "meaning", "image", "image copy"
_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
_OF_THE_OPTIONS = re.compile(r"(?:all|none|both|neither)(?:of|$)|以上")
_YES_OR_NO = {"yes", "no", "true", "false"}


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry
    others: Sequence[Entry]
    by: str
    distance: float = 0

    @property
    def row(self) -> FindingRow:
        return self.entry.finding_row(match=self.others[0].place, distance=self.distance)

    @property
    def is_firm(self) -> bool:
        """Like questions with different answers are often a deliberate pair, and so are those answered yes or no."""
        if self.by == QUESTION:  # a long stem can be generic too
            return any(map(self.entry.shares_an_option, self.others))
        return self.by not in (WORDING, MEANING) or (
            self.entry.answers_alike(self.others[0]) and not self.entry.answers & _YES_OR_NO
        )


@dataclass
class Overlap:
    matches: list[Match] = field(default_factory=list)
    texts: list[tuple[TextPair, Entry, Entry]] = field(default_factory=list)
    """These are the nearest pairs, on either side of the thresholds."""
    images: list[ImagePair] = field(default_factory=list)


@dataclass(frozen=True)
class Comparer:
    texts: TextSearch
    images: ImageSearch | None
    options: AuditOptions

    def within(self, entries: Sequence[Entry]) -> Overlap:
        """Each match points at an earlier row."""
        groups = grouped(entries, lambda entry: [entry.identity]).values()
        found = Overlap([Match(entry, own[:1], QUESTION) for own in groups for entry in own[1:]])
        firsts = [own[0] for own in groups]
        for own in grouped(firsts, lambda entry: [(entry.wording, frozenset(entry.images))]).values():
            found.matches += [Match(entry, own[:1], WORDING) for entry in own[1:]]
        order = {entry: at for at, entry in enumerate(entries)}
        for pair, *both in self._near(firsts, None):
            earlier, later = sorted(both, key=order.__getitem__)
            self._add(found, pair, later, [earlier])
        if self.images:
            found.images = self.images.pairs(_pictures(entries))
            shown = grouped(entries, lambda entry: entry.images)
            for near in (near for near in found.images if near.distance <= self.options.image_threshold):
                earlier, later = sorted((shown[p.digest][0] for p in (near.first, near.second)), key=order.__getitem__)
                found.matches.append(Match(later, [earlier], IMAGE_COPY, near.distance))
        return found

    def between(self, entries: Sequence[Entry], others: Sequence[Entry]) -> Overlap:
        worded, shown = grouped(others, lambda e: [e.wording]), grouped(others, lambda e: e.images)
        found = Overlap([Match(entry, worded[entry.wording], QUESTION) for entry in entries if entry.wording in worded])
        rest, answered = [entry for entry in entries if entry.wording not in worded], grouped(others, _stem_and_answers)
        for entry in rest:
            if same := [other for key in _stem_and_answers(entry) for other in answered.get(key, ())]:
                found.matches.append(Match(entry, same, QUESTION))
        for pair, entry, other in self._near(rest, others):
            self._add(found, pair, entry, [other, *(own for own in worded[other.wording] if own is not other)])
        named = grouped(others, lambda entry: entry.image_names)
        for entry in entries:
            # Two files of one name are the same image only if nothing shows otherwise.
            namesakes = (other for name in entry.image_names for other in named.get(name, ()))
            by_name = (other for other in namesakes if not (entry.problem.pictures and other.problem.pictures))
            if same := [*(other for image in entry.images for other in shown.get(image, ())), *by_name]:
                found.matches.append(Match(entry, same, IMAGE))
        if self.images:
            found.images = self.images.pairs(_pictures(entries), _pictures(others))
            own = grouped(entries, lambda entry: entry.images)
            for near in (near for near in found.images if near.distance <= self.options.image_threshold):
                found.matches += [
                    Match(e, shown[near.second.digest], IMAGE_COPY, near.distance) for e in own[near.first.digest]
                ]
        return found

    def _near(
        self, entries: Sequence[Entry], others: Sequence[Entry] | None
    ) -> Iterator[tuple[TextPair, Entry, Entry]]:
        """Like questions about different images are different questions."""
        if not entries or others == []:
            return
        firsts, seconds = (grouped(own, lambda entry: [entry.text]) for own in (entries, others or entries))
        for pair in self.texts.pairs(list(firsts), None if others is None else list(seconds)):
            by_images = {frozenset(other.images): other for other in reversed(seconds[pair.second])}
            for entry in firsts[pair.first]:
                if (other := by_images.get(frozenset(entry.images))) and other.wording != entry.wording:
                    yield pair, entry, other

    def _add(self, found: Overlap, pair: TextPair, entry: Entry, others: Sequence[Entry]) -> None:
        found.texts.append((pair, entry, others[0]))
        if pair.wording <= self.options.wording_threshold:
            found.matches.append(Match(entry, others, WORDING, pair.wording))
        elif (
            pair.meaning is not None
            and pair.meaning <= self.options.meaning_threshold
            and entry.answers_alike(others[0])
        ):
            found.matches.append(Match(entry, others, MEANING, pair.meaning))


def grouped(items: Iterable[_Item], keys: Callable[[_Item], Iterable[_Key]]) -> dict[_Key, list[_Item]]:
    """Put each item in the group of every key that it has."""
    groups: dict[_Key, list[_Item]] = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return dict(groups)


def _stem_and_answers(entry: Entry) -> list[tuple[str, str]]:
    """Return keys that reveal a short question that stands with other wrong options, or with none."""
    telling = (answer for answer in entry.answers - _YES_OR_NO if not _OF_THE_OPTIONS.match(answer))
    return [(exact_form(entry.stem), answer) for answer in telling]


def _pictures(entries: Iterable[Entry]) -> list[Picture]:
    return [picture for entry in entries for picture in entry.problem.pictures]
