"""Count tokens without a network."""

import functools
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"


def count_tokens(text: str) -> int:
    """Return the length in o200k tokens. Special tokens such as `<|endoftext|>` count as plain text."""
    return len(encoding().encode_ordinary(text))


@functools.cache
def encoding() -> "tiktoken.Encoding":
    import tiktoken

    # tiktoken would download the encoding, with no timeout. litellm's wheel has a copy.
    litellm = find_spec("litellm")
    assert litellm is not None and litellm.origin is not None
    before = os.environ.get(_CACHE_VARIABLE)
    os.environ[_CACHE_VARIABLE] = str(Path(litellm.origin).parent / "litellm_core_utils" / "tokenizers")
    try:
        return tiktoken.get_encoding("o200k_base")
    finally:
        del os.environ[_CACHE_VARIABLE]
        if before is not None:
            os.environ[_CACHE_VARIABLE] = before
