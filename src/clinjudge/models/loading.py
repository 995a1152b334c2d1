"""Loads transformers models onto the best device there is, and runs them off the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from clinjudge.errors import ClinjudgeError
from clinjudge.models.checkpoints import Checkpoint

T = TypeVar("T")

# One model call at a time: each uses every core, and the event loop stays free for progress and Ctrl-C.
_WORKER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="clinjudge-model")
_OWN_FILES_ONLY = {"local_files_only": True, "trust_remote_code": False}


async def in_model_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_WORKER, work)


def load_tokenizer(checkpoint: Checkpoint) -> tuple[Any, Any]:
    """The tokenizer, and the model's configuration."""
    with _loading(checkpoint) as transformers:
        return (
            transformers.AutoTokenizer.from_pretrained(checkpoint.folder, **_OWN_FILES_ONLY),
            transformers.AutoConfig.from_pretrained(checkpoint.folder, **_OWN_FILES_ONLY),
        )


def load_model(checkpoint: Checkpoint, auto_class: str, *, exact: bool = False, gpu_dtype: str = "float32") -> Any:
    """`auto_class` names a transformers class, such as "AutoModel". `exact` rules out bfloat16 on a CPU."""
    import torch

    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    # Without hardware support, bfloat16 is emulated and several times slower.
    cpu_dtype = "bfloat16" if not exact and _cpu_has_bfloat16() else "float32"
    with _loading(checkpoint) as transformers:
        model = getattr(transformers, auto_class).from_pretrained(
            checkpoint.folder,
            dtype=cpu_dtype if device == "cpu" else gpu_dtype,
            use_safetensors=True,
            **_OWN_FILES_ONLY,
        )
        return model.to(device).eval()


@contextmanager
def _loading(checkpoint: Checkpoint) -> Iterator[Any]:
    import transformers

    quiet: Any = transformers.logging
    quiet.set_verbosity_error()
    quiet.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # a damaged file surfaces as whatever its parser raises
        raise ClinjudgeError(
            f"{checkpoint.folder}: the model cannot be loaded ({type(error).__name__}). Check that it is of the right "
            "kind and fits in memory. If its files are damaged, delete the folder and fetch it again."
        ) from None


def _cpu_has_bfloat16() -> bool:
    import torch

    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
