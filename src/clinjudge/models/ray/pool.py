"""Keeps a worker on each GPU or share of CPUs, gives each call to the least busy, and replaces those that die."""

import asyncio
import math
import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from clinjudge.core.errors import ClinjudgeError, ResumableError
from clinjudge.core.messages import log
from clinjudge.models.ray.worker import Failed, Worker, code_digest

_USUAL_CPUS = 4
_DEATHS_THAT_STOP = 4
_SECONDS_BETWEEN_SCANS, _SECONDS_TO_START, _SECONDS_WITHOUT_A_WORKER = 5, 30, 600
_CALLS_AT_ONCE = 10_000
_RESUME = "The results so far are stored: run the same command to go on."


@dataclass(frozen=True)
class _Place:
    node: str
    number: int
    cpus: int
    gpus: int


@dataclass
class _Hand:
    place: _Place
    actor: Any
    greeting: Any
    """Its answer to the first call, and None once that has come."""
    calls: int = 0


class Cluster:
    """Needs a connection. Nothing starts until the first call."""

    def __init__(self, most_workers: int | None, cpus: int | None) -> None:
        import ray

        self._ray: Any = ray
        self._most_workers, self._cpus = most_workers, cpus or _USUAL_CPUS
        self.has_gpus = any(node["Resources"].get("GPU", 0) >= 1 for node in self._nodes())
        self.size = len(self._places()[:most_workers])
        if not self.size:
            raise ClinjudgeError("--ray: the cluster has no CPUs or GPUs. Add a node with 'ray start --address HEAD'.")
        self.is_used = self._has_complained = False
        self._hands: dict[_Place, _Hand] = {}
        self._failed_starts = Counter[_Place]()
        self._scanned = -math.inf

    def remote(self, identity: Mapping[str, object], factory: Callable[..., Any], *arguments: object) -> "Remote":
        """Each worker calls the factory once. What that makes must have this `identity` there too."""
        self.is_used = True
        return Remote(self, pickle.dumps((factory, arguments, dict(identity))))

    async def call(self, recipe: bytes, method: str, arguments: tuple[object, ...]) -> Any:
        for _ in range(_DEATHS_THAT_STOP):
            hand = await self._least_busy()
            hand.calls += 1
            try:
                found = await hand.actor.call.remote(recipe, method, arguments)
            except self._ray.exceptions.RayError:
                if self._dismiss(hand):
                    log.warning("A Ray worker was lost. The others take over its work.")
                continue
            finally:
                hand.calls -= 1
            if isinstance(found, Failed):
                raise (ClinjudgeError if found.is_explained else RuntimeError)(f"On a Ray worker: {found.message}")
            return found
        raise ResumableError(
            f"Ray workers keep dying, perhaps for want of memory. A higher --ray-cpus puts fewer on a node. {_RESUME}"
        )

    def forget(self, recipe: bytes) -> None:
        for hand in self._hands.values():
            hand.actor.forget.remote(recipe)

    def close(self) -> None:
        for hand in list(self._hands.values()):
            self._dismiss(hand)

    async def _least_busy(self) -> _Hand:
        """Of those that have started: on a shared cluster, some may never get their place."""
        since = time.monotonic()
        while True:
            self._hire()
            if ready := [hand for hand in list(self._hands.values()) if self._is_ready(hand)]:
                return min(ready, key=lambda hand: hand.calls)
            if (waited := time.monotonic() - since) > _SECONDS_WITHOUT_A_WORKER:
                raise ResumableError(f"The Ray cluster has had no room for a worker for ten minutes. {_RESUME}")
            if waited > _SECONDS_TO_START and not self._has_complained:
                self._has_complained = True
                log.info("Waiting for the Ray cluster to start a worker. 'ray status' shows what it has free.")
            await asyncio.sleep(0.1)

    def _hire(self) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        if time.monotonic() - self._scanned < _SECONDS_BETWEEN_SCANS:
            return
        self._scanned, places = time.monotonic(), self._places()
        usable = [place for place in places if self._failed_starts[place] < _DEATHS_THAT_STOP]
        if places and not usable:
            raise ClinjudgeError(
                "No Ray worker can start. Install this clinjudge, with its 'ray' extra, on every node."
            )
        vacant = [place for place in usable if place not in self._hands]
        for place in vacant[: self._most_workers and self._most_workers - len(self._hands)]:
            placed = self._ray.remote(Worker).options(
                num_cpus=place.cpus,
                num_gpus=place.gpus,
                max_concurrency=_CALLS_AT_ONCE,
                scheduling_strategy=NodeAffinitySchedulingStrategy(place.node, soft=False),
            )
            actor = placed.remote()
            self._hands[place] = _Hand(place, actor, actor.code.remote())

    def _is_ready(self, hand: _Hand) -> bool:
        if hand.greeting is not None and self._ray.wait([hand.greeting], timeout=0)[0]:
            try:
                theirs = self._ray.get(hand.greeting)
            except self._ray.exceptions.RayError:
                self._failed_starts[hand.place] += 1
                self._dismiss(hand)
                return False
            if theirs != code_digest():
                raise ClinjudgeError("A Ray node has another version of clinjudge. Install this one on every node.")
            hand.greeting = None
        return hand.greeting is None

    def _dismiss(self, hand: _Hand) -> bool:
        """False if that was done already."""
        if self._hands.get(hand.place) is not hand:
            return False
        self._ray.kill(self._hands.pop(hand.place).actor)
        return True

    def _nodes(self) -> Iterator[Any]:
        return (node for node in self._ray.nodes() if node["Alive"])

    def _places(self) -> list[_Place]:
        """Each node's first come first, so that few workers spread over the nodes."""
        places = []
        for node in self._nodes():
            cpus, gpus = (int(node["Resources"].get(name, 0)) for name in ("CPU", "GPU"))
            count = gpus if self.has_gpus else max(cpus // self._cpus, min(cpus, 1))
            places += [
                _Place(node["NodeID"], number, min(cpus // count, self._cpus), int(self.has_gpus))
                for number in range(count)
            ]
        return sorted(places, key=lambda place: place.number)


@dataclass(frozen=True)
class Remote:
    """An object of which each worker has a copy."""

    cluster: Cluster
    recipe: bytes

    async def call(self, method: str, *arguments: object) -> Any:
        return await self.cluster.call(self.recipe, method, arguments)

    def release(self) -> None:
        self.cluster.forget(self.recipe)
