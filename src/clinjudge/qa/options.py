"""These are the options that the `qa` commands share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from clinjudge.core.options import AnyPath, Names, Options, flag, required
from clinjudge.files.options import AnyTables, ColumnOptions, TableOptions, Tables
from clinjudge.judge.options import GraderOptions
from clinjudge.measures.options import MetricOptions
from clinjudge.models.options import WriterOptions
from clinjudge.report.options import SeedOptions
from clinjudge.runs.options import ScoringOptions

MCQ, BLANK, VQA = "mcq", "blank", "vqa"


@dataclass(frozen=True)
class TaskDefaults:
    metrics: tuple[str, ...]
    answer_tokens: int
    own_options: tuple[str, ...] = ()


TASKS = {
    MCQ: TaskDefaults(
        ("bleu", "rougeL", "meteor", "bertscore"),
        1024,
        ("method", "key_base", "shuffles", "explanations", "judge", "repeat", "prompts"),
    ),
    BLANK: TaskDefaults(("rouge1", "rouge2", "rougeL", "bleu", "bertscore"), 256),
    VQA: TaskDefaults(("bertscore",), 256, ("images",)),
}
QUESTIONS = "Tables of questions, or a folder of them."

if TYPE_CHECKING:
    from clinjudge.core.options import Loose

    _KeyBase = Loose[Literal[0, 1, "0", "1", "letter", "text"] | None, str | None]
else:
    _KeyBase = Annotated[Literal["0", "1", "letter", "text"], BeforeValidator(str)] | None


class KeyOptions(ColumnOptions):
    key_base: _KeyBase = flag(None, "0|1|letter|text", "How keys name an option, where that is ambiguous.")


class StoredOptions(Options):
    responses: AnyTables = flag((), "FILE", "Stored responses, in the columns id and response, such as items.jsonl.")
    images: AnyPath = flag(None, "DIR", "The images.  [default: beside each table, or in 'images' there]")


class AnsweringOptions(WriterOptions, GraderOptions):
    model: Names = flag((), "M", "Have this model answer, in place of the 'response' column.")
    model_api_base: str | None = flag(None, "URL", "That model's endpoint.  [default: --api-base]")

    def under_test(self, api_base: str | None) -> Self:
        """Return the options of a model that is not the judge, whose limits on length are no limits of its own."""
        limits: dict[str, Any] = dict.fromkeys(("context_tokens", "output_tokens") if self.judge else ())
        return replace(self, api_base=api_base or self.api_base, **limits)


class PromptOptions(AnsweringOptions, KeyOptions, SeedOptions, TableOptions):
    method: Literal["logits", "chat", "both"] | None = flag(
        None, "logits|chat|both", "How it answers.  [default: logits for hf: models, or else chat]"
    )
    shots: NonNegativeInt = flag(0, "N", "Show N worked examples first.")
    examples: AnyTables = flag((), "FILE|DIR", "Where they come from.  [default: the dev or training set beside DATA]")
    prompt: AnyPath = flag(None, "FILE", "A Jinja template that replaces the built-in one.")
    answer_tokens: PositiveInt | None = flag(
        None, "N", "The longest answer to ask for.  [default: 1024 for multiple choice, and otherwise 256]"
    )
    no_chat_template: bool = flag(False, "", "Give a local model plain text.")


class BenchmarkOptions(MetricOptions, StoredOptions, PromptOptions, ScoringOptions):
    task: str = required("TASK", "", kw_only=False)
    data: Tables = required("DATA...", QUESTIONS, kw_only=False)
    shuffles: Annotated[int, Field(ge=0, le=100)] = flag(0, "N", "Ask N more times, with the options in other orders.")
    explanations: bool = flag(False, "", "Score explanations by BLEU, ROUGE-L, METEOR and BERTScore.")


class OpenOptions(AnsweringOptions, ScoringOptions):
    data: Tables = required("DATA...", "Questions with rules, or HealthBench's JSON Lines.", kw_only=False)


def options_of_other_tasks(task: str) -> list[str]:
    return [name for other, defaults in TASKS.items() if other != task for name in defaults.own_options]
