"""Describe what a benchmark is about, and how it is written."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from clinjudge.qa.audit.entries import Entry
from clinjudge.qa.audit.results import Lengths, Profile
from clinjudge.qa.audit.texts import TextSearch
from clinjudge.qa.questions.problems import LETTERS
from clinjudge.text.words import EMPTY_WORDS, has_cjk, words_of

_LISTED, _OPENING_WORDS, _BINS = 20, 3, 24
_FEWEST_MAPPED, _MOST_MAPPED, _MOST_TOPICS, _TOPIC_WORDS = 10, 2000, 8, 3
_OF_ANY_EXAM = frozenset("following most likely best year old correct true".split())


@dataclass(frozen=True)
class MapPoint:
    entry: Entry
    topic: str
    x: float
    y: float
    """Both coordinates run from 0 to 1."""


def profile_of(entries: Sequence[Entry], points: Sequence[MapPoint]) -> Profile:
    with_options = [entry.problem for entry in entries if entry.problem.options]
    letters = Counter(LETTERS[problem.key] for problem in with_options)
    openings = Counter(_opening(entry.problem.question) for entry in entries)
    return Profile(
        letters=dict(sorted(letters.items())),
        explanation_lengths=_lengths([len(words_of(text)) for problem in with_options for text in problem.references]),
        words=dict(_word_counts(entries).most_common(_LISTED)),
        openings=dict(openings.most_common(_LISTED)),
        topics=dict(Counter(point.topic for point in points).most_common()),
    )


def topic_map(entries: Sequence[Entry], search: TextSearch, seed: int) -> list[MapPoint]:
    """Map the questions, or a sample of many, by t-SNE. Topics are the subjects if there are a few, else clusters."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    distinct = list({entry.text: entry for entry in entries}.values())
    if len(distinct) < _FEWEST_MAPPED:
        return []
    drawn = random.Random(seed).sample(distinct, min(len(distinct), _MOST_MAPPED))
    vectors, state = search.vectors([entry.text for entry in drawn]), seed % 2**32
    topics = [entry.problem.subject or "(none)" for entry in drawn]
    # The warnings are of questions that fall on one point. Threads gain little here, and stall on a busy machine.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        tsne = TSNE(perplexity=min(30, (len(drawn) - 1) / 3), max_iter=500, init="random", random_state=state)
        places = tsne.fit_transform(vectors)
        if not 3 <= len(set(topics)) <= _MOST_TOPICS:
            count = min(_MOST_TOPICS, len(drawn) // _FEWEST_MAPPED)
            topics = _named(drawn, KMeans(count, random_state=state).fit_predict(vectors).tolist())
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return [MapPoint(entry, topic, *place) for entry, topic, place in zip(drawn, topics, places.tolist(), strict=True)]


def _named(entries: Sequence[Entry], clusters: Sequence[int]) -> list[str]:
    """Name each entry's cluster by the words that are common in it and rare outside it."""
    overall, names = _word_counts(entries), {}
    for cluster in set(clusters):
        own = _word_counts([entry for entry, at in zip(entries, clusters, strict=True) if at == cluster])
        ranked = sorted((-(count**2) / overall[word], word) for word, count in own.items())
        names[cluster] = ", ".join(word for _, word in ranked[:_TOPIC_WORDS]) or "(none)"
    return [names[cluster] for cluster in clusters]


def _word_counts(entries: Sequence[Entry]) -> Counter[str]:
    """Count the questions that have each word. A single Chinese character says too little, so those count in pairs."""
    counts: Counter[str] = Counter()
    for entry in entries:
        words = words_of(entry.stem)
        pairs = [a + b for a, b in pairwise(words) if has_cjk(a) and has_cjk(b)] if has_cjk(entry.stem) else []
        plain = (w for w in words if len(w) > 2 and w.isalpha() and w not in EMPTY_WORDS and w not in _OF_ANY_EXAM)
        counts.update(list(dict.fromkeys([*plain, *pairs])))
    return counts


def _opening(question: str) -> str:
    words = ["N" if word.isdigit() else word for word in words_of(question[:200])[:_OPENING_WORDS]]
    return ("" if all(map(has_cjk, words)) else " ").join(words)


def _lengths(words: Sequence[int]) -> Lengths | None:
    if not words:
        return None
    width = int(np.percentile(words, 99)) // _BINS + 1
    bins = np.bincount(np.minimum(np.array(words) // width, _BINS - 1)).tolist()
    return Lengths(
        count=len(words), shortest=min(words), median=median(words), longest=max(words), bin_width=width, bins=bins
    )
