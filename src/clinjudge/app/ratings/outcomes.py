"""The raters' answers are added up here, and made into the labels file that `agree` reads."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from clinjudge.app.ratings.scales import Scale, scales_of
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Output, Study
from clinjudge.core.summary import Figure
from clinjudge.files.sheets import write_csv
from clinjudge.results.ratings import Rating
from clinjudge.stats.intervals import points_interval

LABEL_COLUMNS = ("item_id", "id", "system", "measure", "item", "rater", "label", "sample", "first_label")


@dataclass(frozen=True)
class Progress:
    rater: str
    rated: int
    """So many outputs have every question of the scale answered."""
    random: int
    doubtful: int
    changed: int
    """So many review answers were changed after the judge's verdict was shown."""


@dataclass(frozen=True)
class SystemRating:
    system: str
    mean: Figure
    cases: int
    ratings: int


class Outcomes:
    def __init__(self, study: Study) -> None:
        self._study, history = study, study.store.history()
        self._reviews: dict[tuple[str, str], list[Rating]] = defaultdict(list)
        self._ratings: dict[str, dict[tuple[str, str], dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        outdated = set()
        for answer in history:
            if answer.subject in study.items:
                self._reviews[answer.rater, answer.subject].append(answer)
            elif answer.subject in study.outputs:
                self._ratings[answer.task][answer.rater, answer.subject][answer.question] = answer.value
            else:
                outdated.add((answer.rater, answer.subject, answer.question))
        self.outdated = len(outdated)
        """So many answers are about texts that the run no longer has. They count again if those come back."""
        self.raters = sorted({answer.rater for answer in history}, key=str.casefold)
        self.scales = [scale for scale in scales_of(study.store) if scale.key in self._ratings]

    def progress(self, scale: Scale | None) -> list[Progress]:
        rated = Counter(rater for rater, _, _ in self._shares(scale))
        reviewed, changed = Counter[tuple[str, str]](), Counter[str]()
        for (rater, _), answers in self._reviews.items():
            reviewed[rater, _queue(answers)] += 1
            changed[rater] += answers[0].value != answers[-1].value
        return [Progress(r, rated[r], reviewed[r, RANDOM], reviewed[r, DOUBTFUL], changed[r]) for r in self.raters]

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

    def labels(self, scale: Scale | None, *, first: bool = False) -> list[dict[str, object]]:
        """Return the reviews, and the ratings on one scale. A rating has a row for each measure beside it.

        `first` takes each review as it was before the judge's verdict was shown.
        """
        rows: list[tuple[object, ...]] = []
        for (rater, item_id), answers in self._reviews.items():
            last, sample = answers[-1], "random" if _queue(answers) == RANDOM else "targeted"
            named = last.id, last.system, self._study.items[item_id].measure, last.question
            rows.append((item_id, *named, rater, answers[0 if first else -1].value, sample, answers[0].value))
        for rater, output, share in self._shares(scale):
            rating = scale.shown(share) if scale else share
            rows += [
                ("", output.id, output.system, m, "", rater, rating, "random", "") for m in output.measures or [""]
            ]
        return [dict(zip(LABEL_COLUMNS, row, strict=True)) for row in rows]

    def labels_file(self, scale: Scale | None) -> bytes:
        with tempfile.TemporaryDirectory(dir=self._study.folder) as folder:
            rows = (list(label.values()) for label in self.labels(scale))
            write_csv(path := Path(folder, "labels.csv"), [LABEL_COLUMNS, *rows])
            return path.read_bytes()

    def _shares(self, scale: Scale | None) -> Iterator[tuple[str, Output, float]]:
        for (rater, key), answers in self._ratings.get(scale.key, {}).items() if scale else ():
            if scale and (share := scale.share(answers)) is not None:
                yield rater, self._study.outputs[key], share


def _queue(answers: list[Rating]) -> str:
    return RANDOM if any(answer.task == RANDOM for answer in answers) else DOUBTFUL
