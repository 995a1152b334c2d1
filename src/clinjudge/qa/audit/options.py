"""These are the options of `qa audit`."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from clinjudge.core.options import AnyPath, NameOrFolder, Names, flag, required
from clinjudge.files.options import AnyTables, Tables
from clinjudge.judge.options import EmbeddingOptions
from clinjudge.qa.options import QUESTIONS, KeyOptions, StoredOptions
from clinjudge.report.options import SeedOptions
from clinjudge.runs.options import JobOptions

IMAGE_MODEL = "facebook/dinov2-small"
_Distance = Annotated[float, Field(ge=0, lt=1)]


def _words(given: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.search(r"\w", word) for word in given):
        raise ValueError("give a word")
    return given


class AuditOptions(EmbeddingOptions, StoredOptions, KeyOptions, SeedOptions, JobOptions):
    data: Tables = required("DATA...", QUESTIONS, kw_only=False)
    against: AnyTables = flag((), "TRAIN", "The training set, to look for leaks.")
    against_images: AnyPath = flag(None, "DIR", "The training set's images.  [default: --images]")
    exclude: Annotated[Names, AfterValidator(_words)] = flag(
        (), "WORD", "List the questions that have it, and leave them out of --clean."
    )
    require: Annotated[Names, AfterValidator(_words)] = flag(
        (), "WORD", "Likewise for the questions that have none of these."
    )
    wording_threshold: _Distance = flag(0.1, "D", "Questions this near by rapidfuzz are near-duplicates.")
    meaning_threshold: _Distance = flag(0.1, "D", "Likewise by sentence embeddings.")
    image_threshold: _Distance = flag(0.2, "D", "Images this near are copies.")
    no_models: bool = flag(False, "", "Compare only words and whole files. Much faster.")
    image_model: NameOrFolder = flag(IMAGE_MODEL, "NAME", "The Vision Transformer, or its folder.")
    clean: AnyPath = flag(
        None, "FILE", "Write a copy with its keys realigned, and without duplicates, leaks and wrong keys."
    )
    shuffle: AnyPath = flag(None, "FILE", "Write a copy with the options in random order.")
    split: AnyPath = flag(None, "DIR", "Write train.jsonl and test.jsonl, which share no image and no question.")
    test_share: Annotated[float, Field(gt=0, lt=1)] | None = flag(
        None, "SHARE", "The split's share of test rows.  [default: as it is now, or else 0.2]"
    )
