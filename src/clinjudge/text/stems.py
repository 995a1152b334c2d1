"""Stems English words, and lists those that say nothing by themselves."""

from functools import lru_cache

import snowballstemmer

from clinjudge.text.words import words_of

# Words that carry no claim, or that only frame one.
EMPTY_WORDS = frozenset(
    """a about after again all also although am an and another any anything are around as at be because been before
    being both but by can cannot could did do does doing done due during each either else especially etc even ever
    for from get gets getting go goes going gone got had has have having he her here hers herself him himself his how
    however i if in including into is it its itself just kind let like little lot made make may me might more much
    must my myself neither never no none nor not nothing now of off oh ok okay on once only onto or other others
    otherwise our out over own per quite really regarding s shall she should since so some something sort still such
    than that the their them themselves then there these they thing things this those though through to too under
    until up upon us very was we well were what when where whether which while who whom why will with within without
    would yeah yes yet you your yourself
    patient client doctor therapist clinician physician provider report reports reported reporting state states
    stated say says said mention mentions mentioned note notes noted describe describes described endorse endorses
    endorsed deny denies denied denying complain complains present presents presented presenting presentation
    experience experiences experienced experiencing history past significant currently current today plan plans
    include includes included assessment examination exam physical reveal reveals revealed show shows showed
    demonstrate demonstrates demonstrated
    take takes taking taken took found known negative positive appreciated""".split()
)


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    # A stemmer keeps the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def content_stems(text: str) -> set[str]:
    return {stem_of(word) for word in words_of(text) if word not in EMPTY_WORDS}
