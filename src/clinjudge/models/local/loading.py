"""Load transformers models onto the best device there is, and run them off the event loop."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from clinjudge.core.background import once_per_process
from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.local.checkpoints import Checkpoint

T = TypeVar("T")

_IN_USE = WeakValueDictionary[tuple[Checkpoint, str, str, Path | None], Any]()


async def in_model_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_worker(), work)


@once_per_process
def _worker() -> ThreadPoolExecutor:
    # One model call at a time: each uses every core, and the event loop stays free for progress and Ctrl-C.
    return ThreadPoolExecutor(max_workers=1, thread_name_prefix="clinjudge-model")


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def load_part(checkpoint: Checkpoint, auto_class: str, **options: Any) -> Any:
    """Load what a transformers class, such as "AutoTokenizer", reads from the checkpoint."""
    with _loading(checkpoint) as transformers:
        return getattr(transformers, auto_class).from_pretrained(
            checkpoint.folder, local_files_only=True, trust_remote_code=checkpoint.policy.code, **options
        )


def load_model(
    checkpoint: Checkpoint,
    auto_class: str,
    *,
    exact: bool = False,
    gpu_dtype: str = "float32",
    adapter: Path | None = None,
) -> Any:
    """Load a model. One that is in use already is shared, so that text and logits can come from one copy.

    `exact` rules out bfloat16 on a CPU.
    """
    import torch

    dtype = gpu_dtype
    if best_device() == "cpu":
        # Without native bfloat16, a CPU is far slower in it than in float32.
        dtype = "bfloat16" if not exact and cpu_has_bfloat16() else "float32"
    if (model := _IN_USE.get(key := (checkpoint, auto_class, dtype, adapter))) is None:
        weights = {"weights_only": True} if checkpoint.policy.older_weights else {"use_safetensors": True}
        # An adapter's small changes would be rounded away in bfloat16.
        model = load_part(checkpoint, auto_class, dtype="float32" if adapter else dtype, **weights)
        with _loading(checkpoint):
            model = _merged(model, adapter).to(getattr(torch, dtype)) if adapter else model
            model = _IN_USE[key] = model.to(best_device()).eval()
    return model


def _merged(model: Any, adapter: Path) -> Any:
    """Add a LoRA adapter, whose alpha equals its rank, into the weights. It then costs no time."""
    from safetensors.torch import load_file

    tensors = load_file(adapter)
    for name in (name for name in tensors if ".lora_A." in name):
        change = tensors[name.replace(".lora_A.", ".lora_B.")].float() @ tensors[name].float()
        model.get_parameter(name.removeprefix("base_model.model.").replace(".lora_A", "")).data += change
    return model


def by_length(lengths: Sequence[int], tokens: int, most: int | None = None) -> list[list[int]]:
    """Group indexes into batches of like length, which need the least padding. `most` limits their rows."""
    batches: list[list[int]] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[at] > tokens or len(batches[-1]) == most:
            batches.append([])
        batches[-1].append(at)
    return batches


@contextmanager
def _loading(checkpoint: Checkpoint) -> Iterator[Any]:
    import transformers

    quiet: Any = transformers.logging
    quiet.set_verbosity_error()
    quiet.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # a damaged file surfaces as whatever its parser raises
        if "trust_remote_code" in str(error) and not checkpoint.policy.code:
            raise ClinjudgeError(
                f"{checkpoint.name} needs its author's own code to load. A judge never runs such code. For a model "
                "under test that you trust, give --trust-remote-code."
            ) from None
        if isinstance(error, ImportError):
            raise ClinjudgeError(
                f"{checkpoint.name} cannot be loaded, since a Python package is missing or broken: "
                f"{' '.join(str(error).split())[:200]}"
            ) from None
        raise ClinjudgeError(
            f"{checkpoint.folder}: the model cannot be loaded ({type(error).__name__}). Check that it is of the right "
            "kind and fits in memory. If its files are damaged, delete the folder and fetch it again."
        ) from None


def cpu_has_bfloat16() -> bool:
    import torch

    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
