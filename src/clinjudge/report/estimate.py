"""Print a dry run's result in the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from clinjudge.models.forecast import PlannedPrompt
from clinjudge.report.printable import printable
from clinjudge.report.wording import dollars
from clinjudge.text.phrases import counted

if TYPE_CHECKING:
    from clinjudge.models.forecast import Estimate


def print_prompts(prompts: Sequence[PlannedPrompt]) -> None:
    for number, prompt in enumerate(prompts, start=1):
        kind = "exact" if prompt.exact else "stand-ins take the place of replies that are yet to come"
        print(printable(f"===== Request {number} of {len(prompts)}, to {prompt.judge}: {kind} =====\n{prompt.text}\n"))


def print_estimate(total: "Estimate") -> None:
    judges, stored_replies = total.judges, total.stored_replies
    stored = f" Stored replies, which cost nothing more: {stored_replies:,}." if stored_replies else ""
    print(f"Dry run of {counted(total.notes, total.unit)}. Nothing was sent.{stored}")
    rows = [*judges.items(), ("In all", total)] if len(judges) != 1 else judges.items()
    for name, part in rows:
        cost = "unknown" if part.cost_usd is None else f"about {dollars(part.cost_usd)}"
        if part.highest_cost_usd:
            cost += f", or {dollars(part.highest_cost_usd)} if every reply takes all its room"
        print(
            printable(f"{name}: {counted(part.requests, 'request')}, about {part.prompt_tokens:,} prompt tokens ")
            + f"and {part.completion_tokens:,} completion tokens. Cost: {cost}."
        )
    for remark in total.remarks:
        print(remark)
    if total.cost_usd is None:
        print("To see the cost, give the model an input_price and an output_price in clinjudge.toml.")
    elif total.cost_usd:
        print("Hidden reasoning counts only in the higher figure. To be sure of the bill, give --max-cost USD.")
