"""The options of `qa audit`."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt

from clinjudge.core.options import ExpandedPath, ModelName, Options, one_or_more
from clinjudge.judge.options import EMBEDDING_MODEL
from clinjudge.models.options import FetchedModels
from clinjudge.qa.benchmark.options import KeyBase

IMAGE_MODEL = "facebook/dinov2-small"
_Distance = Annotated[float, Field(ge=0, lt=1)]
_Words = Annotated[tuple[Annotated[str, Field(pattern=r"\w")], ...], BeforeValidator(one_or_more)]


class AuditOptions(Options):
    against: Any = None
    responses: Any = None
    columns: Mapping[str, str] = {}
    key_base: KeyBase = None
    images: ExpandedPath | None = None
    against_images: ExpandedPath | None = None
    exclude: _Words = ()
    require: _Words = ()

    wording_threshold: _Distance = 0.1
    meaning_threshold: _Distance = 0.1
    image_threshold: _Distance = 0.2
    no_models: bool = False
    embedding_model: ModelName = EMBEDDING_MODEL
    image_model: ModelName = IMAGE_MODEL
    models: FetchedModels

    clean: ExpandedPath | None = None
    shuffle: ExpandedPath | None = None
    split: ExpandedPath | None = None
    test_share: Annotated[float, Field(gt=0, lt=1)] | None = None

    out: ExpandedPath | None = None
    overwrite: bool = False
    seed: NonNegativeInt = 0
    progress: bool = True
