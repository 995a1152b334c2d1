"""These options choose a judge."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, InstanceOf

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import checked_name
from clinjudge.core.judge import Judge
from clinjudge.core.options import AnyPath, Name, NameOrFolder, flag, one_or_more
from clinjudge.models.hosted.gateway import process
from clinjudge.models.options import HF_PREFIX, CallOptions, FetchedOptions, ModelOptions

EMBEDDED = "local"
INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
THOROUGH_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BATCH_SIZE = 80


_LLM_NAMES = (
    "a litellm id such as gpt-6.1-terra, hf:NAME, a name from clinjudge.toml, or an installed judge. "
    "Several form a panel."
)


def _instances(given: object) -> object:
    judges = list(one_or_more(given))
    if kind := next((own for own in judges if isinstance(own, type)), None):
        raise ClinjudgeError(f"'judge' takes an instance, and not a class. Give judge={kind.__name__}().")
    return judges


if TYPE_CHECKING:
    from clinjudge.core.options import Loose

    JudgesGiven = Loose[str | Judge | Sequence[str | Judge], tuple[str | Judge, ...]]
else:
    JudgesGiven = Annotated[tuple[InstanceOf[Judge] | Name, ...], BeforeValidator(_instances), Field(min_length=1)]


class _PanelOptions(CallOptions):
    judge: JudgesGiven = flag((), "J", f"The judge: {_LLM_NAMES}")
    repeat: Annotated[int, Field(ge=1, le=100)] = flag(
        1, "N", "Ask the judge N times, and report how far it agrees with itself."
    )
    prompts: AnyPath = flag(None, "DIR", "Templates that replace the judge's built-in ones.")

    @property
    def label(self) -> str:
        return self.panel_label

    def start_gateway(self) -> None:
        """Have litellm load on another core while the input is read, if a judge may need it."""
        if any(isinstance(own, str) and own != EMBEDDED and not own.startswith(HF_PREFIX) for own in self.judge):
            process.started()

    @property
    def panel_label(self) -> str:
        names = (own if isinstance(own, str) else checked_name(own) for own in self.judge)
        return "+".join(names) + (f" x{self.repeat}" if self.repeat > 1 else "")


class GraderOptions(_PanelOptions, ModelOptions):
    """These options choose a judge where the embedded one cannot serve."""


class EmbeddingOptions(FetchedOptions):
    embedding_model: NameOrFolder = flag(EMBEDDING_MODEL, "NAME", "The sentence embedding model, or its folder.")


class LiveJudgeOptions(EmbeddingOptions, _PanelOptions):
    """These options choose any judge that answers at once: with no batch service, and no cluster."""

    judge: JudgesGiven = flag((EMBEDDED,), "J", f"'local' (the default: nothing leaves this machine), {_LLM_NAMES}")
    second_opinion: bool = flag(
        False, "", "The embedded judge checks an LLM judge's facts too, and marks disagreements."
    )
    thorough: bool = flag(False, "", "The embedded judge adds a large model. Several times slower.")
    inference_model: NameOrFolder = flag(
        INFERENCE_MODEL, "NAME", "The embedded judge's inference model, or its folder."
    )

    @property
    def label(self) -> str:
        return self.panel_label + " with a second opinion" * self.second_opinion


class JudgeOptions(LiveJudgeOptions, GraderOptions):
    """These options choose any judge for a run."""
