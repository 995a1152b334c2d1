"""Loads a transformers model onto the best device there is."""

from typing import Any

from clinjudge.errors import ClinjudgeError
from clinjudge.models.checkpoints import Checkpoint


def load_model(checkpoint: Checkpoint, auto_class: str, *, allow_bfloat16: bool = True) -> tuple[Any, Any]:
    """The tokenizer and the model. `auto_class` names a transformers class, such as "AutoModel"."""
    import torch
    import transformers

    quiet: Any = transformers.logging
    quiet.set_verbosity_error()
    quiet.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    # Without hardware support, bfloat16 is emulated and several times slower.
    in_hardware = device == "cpu" and _cpu_has_bfloat16()
    dtype = torch.bfloat16 if allow_bfloat16 and in_hardware else torch.float32
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder, local_files_only=True)
        model = getattr(transformers, auto_class).from_pretrained(
            checkpoint.folder, dtype=dtype, local_files_only=True, trust_remote_code=False, use_safetensors=True
        )
    except Exception as error:  # a damaged file surfaces as whatever its parser raises
        raise ClinjudgeError(
            f"{checkpoint.folder}: the model cannot be loaded ({type(error).__name__}). "
            "If its files are damaged, delete the folder and fetch it again."
        ) from None
    return tokenizer, model.to(device).eval()


def _cpu_has_bfloat16() -> bool:
    import torch

    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
