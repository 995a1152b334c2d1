"""These are the options of `qa fuzz`."""

from typing import Annotated, Literal

from pydantic import Field

from clinjudge.core.options import AnyNameOrFolder, AnyPath, Names, flag, required
from clinjudge.files.options import Tables
from clinjudge.qa.options import QUESTIONS, PromptOptions
from clinjudge.runs.options import JobOptions


class FuzzOptions(PromptOptions, JobOptions):
    data: Tables = required("DATA...", QUESTIONS, kw_only=False)
    model: Names = flag((), "M", "The target, which is the model under test.")
    method: Literal["logits", "chat"] | None = flag(
        None, "logits|chat", "By chat it reasons first.  [default: logits for hf: models, and otherwise chat]"
    )
    rewriter: AnyNameOrFolder = flag(
        None, "M", "The model that adds details. Without one, a library of details stands in."
    )
    rewriter_api_base: str | None = flag(None, "URL", "Its endpoint.  [default: --api-base]")
    assumption: AnyPath = flag(
        None, "FILE", "A template that tells the rewriter which details should make no difference."
    )
    details: AnyPath = flag(None, "FILE", "A table of details that replaces the library.")
    rounds: Annotated[int, Field(ge=1, le=50)] = flag(5, "K", "Most rewrites of a question.")
    replicates: Annotated[int, Field(ge=1, le=100)] = flag(1, "N", "Fuzz each question N times.")
    ensemble: Annotated[int, Field(ge=1, le=100)] = flag(
        3, "N", "Each answer is the vote of N, with the options in other orders."
    )
    controls: Annotated[int, Field(ge=0, le=999)] = flag(
        19, "M", "Controls with neutral text for each flip, or 0 for no test."
    )
    human: Annotated[float, Field(gt=0, le=1)] | None = flag(
        None, "SHARE", "People's accuracy, for the report's line.  [default: 0.766 for USMLE questions]"
    )
