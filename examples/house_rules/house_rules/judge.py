import os

import httpx

from clinjudge import Brief, Judge, Question, Unjudged, Verdict


class Endpoint(Judge):
    """The clinic's own classifier gives each sentence's probability of supporting a claim."""

    name = "endpoint"
    notes_at_once = 4

    def __init__(self, url: str | None = None) -> None:
        self.url = url or os.environ["CLASSIFIER_URL"]

    def identity(self) -> dict[str, object]:
        return {"endpoint": self.url}

    async def answer(self, brief: Brief) -> list[Verdict | Unjudged]:
        if brief.task not in ("veracity", "recall"):
            return [Unjudged("the classifier only checks facts", "skipped")] * len(brief.questions)
        async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
            return [await self._verdict(client, brief, question) for question in brief.questions]

    async def _verdict(self, client: httpx.AsyncClient, brief: Brief, question: Question) -> Verdict:
        asked = {"claim": question.text, "sentences": [segment.text for segment in brief.segments]}
        chances = (await client.post(self.url, json=asked)).raise_for_status().json()
        best, segment = max(zip(chances, brief.segments, strict=True), key=lambda pair: pair[0])
        if best < 0.5:
            return Verdict("no", "No sentence supports it.", fault="unsupported", support=best)
        return Verdict("yes", "This sentence supports it.", evidence=(segment,), support=best)
