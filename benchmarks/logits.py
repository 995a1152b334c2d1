"""Our logit method against lm-evaluation-harness, on the same prompts, model and precision.

The harness is needed here alone: pip install lm-eval accelerate
"""

import argparse
import asyncio
import time
from pathlib import Path

import numpy as np

from clinjudge.models.local.letters import LetterModel, LetterPrompt
from clinjudge.models.local.text import LocalText, UnderTest
from clinjudge.models.store import ReplyStore
from clinjudge.qa.questions.choice_reading import read_choices
from clinjudge.qa.questions.problems import read_problems
from clinjudge.qa.systems.prompting import Prompter, builtin_prompt

BATCH_SIZES = (1, 2, 4, 8, 16)


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def by_harness(harness, texts, batch_size):
    from lm_eval.api.instance import Instance

    harness.batch_size_per_gpu = batch_size
    requests = [Instance("loglikelihood", {}, (text, f" {letter}"), 0) for text in texts for letter in "ABCD"]
    return np.array([score for score, _ in harness.loglikelihood(requests, disable_tqdm=True)]).reshape(-1, 4)


def best_batch_size(harness, texts, sample):
    """On prompts of like length, as the harness's batches are in a whole run."""
    middle = sorted(texts, key=len)[len(texts) // 2 :][:sample]
    by_harness(harness, middle[:2], 2)
    seconds = {size: timed(lambda size=size: by_harness(harness, middle, size))[1] for size in BATCH_SIZES}
    print("  seconds by batch size:", {size: round(taken, 1) for size, taken in seconds.items()}, flush=True)
    return min(seconds, key=seconds.get)


def compare(ours, harness, prompts, shots, parts):
    texts = [ours.render(prompt) for prompt in prompts]
    batch_size = best_batch_size(harness, texts, 16 if shots else 64)
    found, theirs, our_seconds, their_seconds = [], [], 0, 0
    # Subject by subject and in turns, so that other load on the machine falls on both.
    for part in parts:
        scores, taken = timed(lambda part=part: asyncio.run(ours.score([prompts[at] for at in part], lambda: None)))
        found, our_seconds = [*found, *scores], our_seconds + taken
        scores, taken = timed(lambda part=part: by_harness(harness, [texts[at] for at in part], batch_size))
        theirs, their_seconds = [*theirs, *scores], their_seconds + taken
        print(f"  {len(found)} done: {our_seconds:.0f} s and {their_seconds:.0f} s", flush=True)
    found, theirs = np.array(found), np.array(theirs)
    differ = found.argmax(axis=1) != theirs.argmax(axis=1)
    margins = np.diff(np.sort(theirs[differ], axis=1)[:, -2:], axis=1).ravel()
    print(
        f"{shots}-shot: {(~differ).sum()} of {len(found)} predictions match (margins of the rest: {margins}); "
        f"log-probabilities differ by at most {np.abs(found - theirs).max():.1e}; ours {our_seconds:.0f} s, "
        f"the harness {their_seconds:.0f} s at batch size {batch_size}: "
        f"{their_seconds / our_seconds:.2f} times as fast",
        flush=True,
    )


def main():
    from lm_eval.models.huggingface import HFLM

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--shots", type=int, nargs="+", default=[0, 5])
    parser.add_argument("--no-chat-template", action="store_true")
    given = parser.parse_args()

    problems, examples = (
        read_problems([given.data / "medexqa" / split], lambda file: read_choices(file, {}, None))
        for split in ("test", "dev")
    )
    subjects = dict.fromkeys(problem.subject for problem in problems)
    parts = [[at for at, problem in enumerate(problems) if problem.subject == subject] for subject in subjects]
    text = LocalText(given.model, None, None, UnderTest(chat_template=not given.no_chat_template))
    ours = LetterModel(text, ReplyStore(None), None)
    asyncio.run(ours.score([LetterPrompt((("user", "Loading is not timed."),), "ABCD")], lambda: None))
    harness = HFLM(str(text.checkpoint.folder), device="cpu", dtype="float32", batch_size=1)
    for shots in given.shots:
        prompter = Prompter(builtin_prompt("mcq"), None, examples, shots, seed=0)
        compare(ours, harness, [LetterPrompt(prompter.prompt(p).turns, p.letters) for p in problems], shots, parts)


if __name__ == "__main__":
    main()
