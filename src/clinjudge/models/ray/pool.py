"""Join or start a Ray cluster, and spread calls over its workers."""

import asyncio
import logging
import math
import os
import pickle
import socket
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from clinjudge.core.errors import ClinjudgeError, ResumableError, missing_extra
from clinjudge.core.messages import log
from clinjudge.models.hosted.network import is_loopback
from clinjudge.models.ray.worker import Failed, Worker, code_digest

_NEW, _RUNNING = "local", "auto"
_CONNECT_SECONDS = 10
_ADDRESS_HINT = (
    f"Give the head node's HOST:PORT, '{_RUNNING}' on one of its nodes, or '{_NEW}' to start a cluster here."
)
_USUAL_CPUS = 4
_MAX_WORKER_FAILURES = 4
_SECONDS_BETWEEN_SCANS, _SECONDS_TO_START, _SECONDS_WITHOUT_A_WORKER = 5, 30, 600
_CALLS_AT_ONCE = 10_000
_RESUME = "The results so far are stored: run the same command to go on."


@contextmanager
def connected(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise missing_extra("--ray", "ray")
    host = "127.0.0.1" if address == _NEW else None if address == _RUNNING else _reachable_host(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if stays_here := bool(host and is_loopback(host)):
        # Otherwise Ray asks a public address for the machine's outside one, and listens there.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    if ray.is_initialized():
        if address not in (_RUNNING, ray.get_runtime_context().gcs_address):
            raise ClinjudgeError(
                f"This program has joined a Ray cluster already. To use that one, give ray='{_RUNNING}'."
            )
        yield
        return
    own: dict[str, Any] = {"include_dashboard": False} if address == _NEW else {}
    own |= {"_node_ip_address": "127.0.0.1"} if stays_here else {}
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **own)
    except Exception as error:  # Ray's errors share no base class, and none can hold patient text yet
        cause = " ".join(str(error).split())[:200]
        raise ClinjudgeError(f"--ray {address}: the cluster cannot be joined ({cause}). {_ADDRESS_HINT}") from None
    try:
        yield
    finally:
        ray.shutdown()


def _reachable_host(address: str) -> str:
    """Return the address's host if it answers. Ray itself would try a wrong address for minutes."""
    try:
        url = urlsplit(f"//{address}")
        if "/" in address or not (url.hostname and url.port):
            raise ValueError
        socket.create_connection((url.hostname, url.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise ClinjudgeError(f"--ray {address}: that is not a cluster's address. {_ADDRESS_HINT}") from None
    except OSError:
        raise ClinjudgeError(f"--ray {address}: nothing answers there. Start it with 'ray start --head'.") from None
    return url.hostname


@dataclass(frozen=True)
class _Slot:
    """Names the share of a node's CPUs and GPUs that one worker gets."""

    node: str
    number: int
    cpus: int
    gpus: int


@dataclass
class _WorkerHandle:
    slot: _Slot
    actor: Any
    version_check: Any
    """This is the awaited answer to the worker's first call, and None once that has come."""
    calls: int = 0


class Cluster:
    """Manages the workers of a cluster that is connected already. None starts until the first call."""

    def __init__(self, most_workers: int | None, cpus: int | None) -> None:
        import ray

        self._ray: Any = ray
        self._most_workers, self._cpus = most_workers, cpus or _USUAL_CPUS
        self.has_gpus = any(node["Resources"].get("GPU", 0) >= 1 for node in self._nodes())
        self.size = len(self._slots()[:most_workers])
        if not self.size:
            raise ClinjudgeError("--ray: the cluster has no CPUs or GPUs. Add a node with 'ray start --address HEAD'.")
        self.is_used = self._has_logged_wait = False
        self._workers: dict[_Slot, _WorkerHandle] = {}
        self._failed_starts = Counter[_Slot]()
        self._scanned = -math.inf

    def remote(self, identity: Mapping[str, object], factory: Callable[..., Any], *arguments: object) -> "Remote":
        """Return a handle on what each worker makes once with `factory`. That must have this `identity` there."""
        self.is_used = True
        return Remote(self, pickle.dumps((factory, arguments, dict(identity))))

    async def call(self, spec: bytes, method: str, arguments: tuple[object, ...]) -> Any:
        for _ in range(_MAX_WORKER_FAILURES):
            worker = await self._least_busy()
            worker.calls += 1
            try:
                found = await worker.actor.call.remote(spec, method, arguments)
            except self._ray.exceptions.RayError:
                if self._stop_worker(worker):
                    log.warning("A Ray worker was lost. The others take over its work.")
                continue
            finally:
                worker.calls -= 1
            if isinstance(found, Failed):
                raise (ClinjudgeError if found.is_explained else RuntimeError)(f"On a Ray worker: {found.message}")
            return found
        raise ResumableError(
            f"Ray workers keep dying, perhaps for want of memory. A higher --ray-cpus puts fewer on a node. {_RESUME}"
        )

    def forget(self, spec: bytes) -> None:
        for worker in self._workers.values():
            worker.actor.forget.remote(spec)

    def close(self) -> None:
        for worker in list(self._workers.values()):
            self._stop_worker(worker)

    async def _least_busy(self) -> _WorkerHandle:
        """Return the least busy worker that has started. On a shared cluster, some may never get their slot."""
        since = time.monotonic()
        while True:
            self._start_workers()
            if ready := [worker for worker in list(self._workers.values()) if self._is_ready(worker)]:
                return min(ready, key=lambda worker: worker.calls)
            if (waited := time.monotonic() - since) > _SECONDS_WITHOUT_A_WORKER:
                raise ResumableError(f"The Ray cluster has had no room for a worker for ten minutes. {_RESUME}")
            if waited > _SECONDS_TO_START and not self._has_logged_wait:
                self._has_logged_wait = True
                log.info("Waiting for the Ray cluster to start a worker. 'ray status' shows what it has free.")
            await asyncio.sleep(0.1)

    def _start_workers(self) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        if time.monotonic() - self._scanned < _SECONDS_BETWEEN_SCANS:
            return
        self._scanned, slots = time.monotonic(), self._slots()
        usable = [slot for slot in slots if self._failed_starts[slot] < _MAX_WORKER_FAILURES]
        if slots and not usable:
            raise ClinjudgeError(
                "No Ray worker can start. Install this clinjudge, with its 'ray' extra, on every node."
            )
        vacant = [slot for slot in usable if slot not in self._workers]
        for slot in vacant[: self._most_workers and self._most_workers - len(self._workers)]:
            placed = self._ray.remote(Worker).options(
                num_cpus=slot.cpus,
                num_gpus=slot.gpus,
                max_concurrency=_CALLS_AT_ONCE,
                scheduling_strategy=NodeAffinitySchedulingStrategy(slot.node, soft=False),
            )
            actor = placed.remote()
            self._workers[slot] = _WorkerHandle(slot, actor, actor.code.remote())

    def _is_ready(self, worker: _WorkerHandle) -> bool:
        if worker.version_check is not None and self._ray.wait([worker.version_check], timeout=0)[0]:
            try:
                theirs = self._ray.get(worker.version_check)
            except self._ray.exceptions.RayError:
                self._failed_starts[worker.slot] += 1
                self._stop_worker(worker)
                return False
            if theirs != code_digest():
                raise ClinjudgeError("A Ray node has another version of clinjudge. Install this one on every node.")
            worker.version_check = None
        return worker.version_check is None

    def _stop_worker(self, worker: _WorkerHandle) -> bool:
        """Kill a worker. Return False if that was done already."""
        if self._workers.get(worker.slot) is not worker:
            return False
        self._ray.kill(self._workers.pop(worker.slot).actor)
        return True

    def _nodes(self) -> Iterator[Any]:
        return (node for node in self._ray.nodes() if node["Alive"])

    def _slots(self) -> list[_Slot]:
        """Return every slot, with each node's first ones first, so that few workers spread over the nodes."""
        slots = []
        for node in self._nodes():
            cpus, gpus = (int(node["Resources"].get(name, 0)) for name in ("CPU", "GPU"))
            count = gpus if self.has_gpus else max(cpus // self._cpus, min(cpus, 1))
            slots += [
                _Slot(node["NodeID"], number, min(cpus // count, self._cpus), int(self.has_gpus))
                for number in range(count)
            ]
        return sorted(slots, key=lambda slot: slot.number)


@dataclass(frozen=True)
class Remote:
    """Stands for an object of which each worker has a copy."""

    cluster: Cluster
    spec: bytes

    async def call(self, method: str, *arguments: object) -> Any:
        return await self.cluster.call(self.spec, method, arguments)

    def release(self) -> None:
        self.cluster.forget(self.spec)
