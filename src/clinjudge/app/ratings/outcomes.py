"""The raters' answers are added up here, and made into the labels file that `agree` reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from clinjudge.app.ratings.review import SEVERITIES, verdict_of
from clinjudge.app.ratings.scales import Scale, scales_of
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, SEVERITY, SHOWN, Output, Study
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.core.summary import Figure
from clinjudge.results.ratings import Rating
from clinjudge.stats.intervals import points_interval

LABEL_COLUMNS = (
    *("item_id", "id", "system", "measure", "item", "rater", "label", "sample", "first_label"),
    *("severity", "category", "comment", "marked_as", "start", "end", "same_as"),
)


@dataclass(frozen=True)
class Progress:
    rater: str
    rated: int
    """So many outputs have every question of the scale answered."""
    random: int
    doubtful: int
    changed: int
    """So many review answers were changed after the judge's verdict was shown."""
    marks: int


@dataclass(frozen=True)
class SystemRating:
    system: str
    mean: Figure
    cases: int
    ratings: int


@dataclass
class Reviewed:
    """These are one rater's answers on one item."""

    is_blind: bool
    """The first was given before the rater saw the note's findings."""
    answers: list[Rating] = field(default_factory=list)
    grade: str = ""

    @property
    def queue(self) -> str:
        return RANDOM if any(answer.task == RANDOM for answer in self.answers) else DOUBTFUL

    @property
    def value(self) -> str:
        return self.answers[-1].value

    def severity(self, expected: str) -> str:
        return self.grade if self.grade in SEVERITIES and self.value != expected else ""


@dataclass(frozen=True)
class Difference:
    judged: JudgedNote
    record: VerdictRecord
    raters: dict[str, Reviewed]


class Outcomes:
    def __init__(self, study: Study) -> None:
        self._study, history, marks = study, study.store.history(), study.store.marks()
        self._reviews: dict[tuple[str, str], Reviewed] = {}
        self._ratings: dict[str, dict[tuple[str, str], dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        outdated, shown = set(), set[tuple[str, str]]()
        for answer in history:
            key = answer.rater, answer.subject
            if answer.task == SHOWN:
                shown.add(key)
            elif item := study.items.get(answer.subject):
                review = self._reviews.setdefault(key, Reviewed((answer.rater, item.output.key) not in shown))
                if answer.task == SEVERITY:
                    review.grade = answer.value
                else:
                    review.answers.append(answer)
            elif answer.subject in study.outputs:
                self._ratings[answer.task][key][answer.question] = answer.value
            else:
                outdated.add((*key, answer.question))
        self.marks = [mark for mark in marks if mark.subject in study.outputs]
        self.outdated = len(outdated) + len(marks) - len(self.marks)
        """So many answers are about texts that the run no longer has. They count again if those come back."""
        self.raters = sorted({own.rater for own in history} | {own.rater for own in marks}, key=str.casefold)
        self.scales = [scale for scale in scales_of(study.store) if scale.key in self._ratings]

    def progress(self, scale: Scale | None) -> list[Progress]:
        rated, marks = Counter(rater for rater, _, _ in self._shares(scale)), Counter(m.rater for m in self.marks)
        reviewed, changed = Counter[tuple[str, str]](), Counter[str]()
        for (rater, _), review in self._reviews.items():
            reviewed[rater, review.queue] += 1
            changed[rater] += review.answers[0].value != review.value
        return [
            Progress(r, rated[r], reviewed[r, RANDOM], reviewed[r, DOUBTFUL], changed[r], marks[r]) for r in self.raters
        ]

    def by_system(self, scale: Scale) -> list[SystemRating]:
        """Each case counts once, however many rated it."""
        shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for _, output, share in self._shares(scale):
            shares[output.system][output.id].append(share)
        found = []
        for system, cases in sorted(shares.items()):
            means = list(map(fmean, cases.values()))
            ends = points_interval([(mean, 1) for mean in means])
            interval = ends and (scale.shown(ends[0]), scale.shown(ends[1]))
            mean = Figure(value=scale.shown(max(fmean(means), 0)), interval=interval)
            found.append(SystemRating(system, mean, len(cases), sum(map(len, cases.values()))))
        return found

    def differences(self) -> Iterator[Difference]:
        """Give each item on which any rater has another answer or severity than the judge."""
        by_item: dict[str, dict[str, Reviewed]] = defaultdict(dict)
        for (rater, item_id), review in self._reviews.items():
            by_item[item_id][rater] = review
        for item_id in sorted(by_item, key=lambda item_id: self._study.items[item_id].output.position):
            judged, record = self._study.load_item(item_id)
            reviews = by_item[item_id].values()
            if any(
                r.value != verdict_of(record) or r.severity(record.expected) not in ("", record.severity)
                for r in reviews
            ):
                yield Difference(judged, record, by_item[item_id])

    def labels(self, scale: Scale | None, *, first: bool = False) -> list[dict[str, object]]:
        """Return the reviews, the marks, and the ratings on one scale. A rating has a row for each measure beside it.

        `first` takes each review as it was before the judge's verdict was shown, if there is such an answer.
        """
        rows: list[dict[str, object]] = []
        for (rater, item_id), review in self._reviews.items():
            item, blind = self._study.items[item_id], review.answers[0].value if review.is_blind else ""
            if label := blind if first else review.value:
                named = {"item_id": item_id, "measure": item.measure, "item": review.answers[-1].question}
                own = {"label": label, "first_label": blind, "severity": review.severity(item.expected)}
                rows.append(_row(item.output, rater, review.queue == RANDOM) | named | own)
        for mark in self.marks:
            own = {name: getattr(mark, name) for name in ("severity", "category", "comment", "start", "end", "same_as")}
            marked = {"item": mark.words, "label": "fail", "marked_as": mark.kind}
            rows.append(_row(self._study.outputs[mark.subject], mark.rater, False) | own | marked)
        for rater, output, share in self._shares(scale):
            rating = scale.shown(share) if scale else share
            rows += [_row(output, rater, True) | {"measure": m, "label": rating} for m in output.measures or [""]]
        return rows

    def _shares(self, scale: Scale | None) -> Iterator[tuple[str, Output, float]]:
        for (rater, key), answers in self._ratings.get(scale.key, {}).items() if scale else ():
            if scale and (share := scale.share(answers)) is not None:
                yield rater, self._study.outputs[key], share


def _row(output: Output, rater: str, is_random: bool) -> dict[str, object]:
    sample = "random" if is_random else "targeted"
    return {
        **dict.fromkeys(LABEL_COLUMNS, ""),
        "id": output.id,
        "system": output.system,
        "rater": rater,
        "sample": sample,
    }
