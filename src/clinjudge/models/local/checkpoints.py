"""Find a model's files, and download them only if they are not on this machine."""

import json
import os
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.hashing import digest
from clinjudge.core.messages import log
from clinjudge.files.writing import write_atomically
from clinjudge.models.options import MODELS_VARIABLE

IMAGE_SETTINGS = "preprocessor_config.json"
_MANIFEST = "clinjudge-model.json"
# No Python files, unless the user trusts them: loading a model must not run its author's code.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_PINNED = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The embedded judge was trained on these revisions, and its adapters fit no others."""
_WEIGHTS, _OLDER_WEIGHTS = "*.safetensors", "pytorch_model*.bin"


@dataclass(frozen=True)
class LoadPolicy:
    """Says what a model may bring beyond safetensors weights. A judge gets neither."""

    older_weights: bool = False
    """This allows PyTorch's own files, where there are no others. They are read as tensors alone."""
    code: bool = False

    @property
    def files(self) -> list[str]:
        """The hub's client must be asked for the same ones each time, or it takes its copy for an incomplete one."""
        return [*_FILES, *["*.py"] * self.code]


STRICT, ANY_WEIGHTS = LoadPolicy(), LoadPolicy(older_weights=True)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str
    policy: LoadPolicy = STRICT

    @property
    def label(self) -> str:
        return f"{self.name}@{self.revision[:12]}"


def require_local_extra(purpose: str, alternative: str = "") -> None:
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise missing_extra(purpose, "local", alternative)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def find_checkpoint(name: str, fetched: Path | None = None, policy: LoadPolicy = STRICT) -> Checkpoint:
    """Find the model in a folder, or by its Hugging Face id. With `fetched`, an id is looked for there alone."""
    if (folder := Path(name).expanduser()).is_dir():
        return _from_folder(folder.resolve().name, folder, policy)
    if fetched is None:
        return _from_hub(name, policy)
    found = _from_folder(name, folder, policy) if _is_complete(folder := fetched / _folder_name(name), policy) else None
    if found is None or found.revision != _PINNED.get(name, found.revision):
        lacks = "has another revision of" if found else "lacks"
        raise ClinjudgeError(
            f"{fetched} {lacks} the model {name}. With a network, run: clinjudge models fetch {fetched} --also {name}"
        )
    return found


def is_on_disk(name: str, fetched: Path | None) -> bool:
    """Tell whether a judge's model needs no download. A folder that should hold it and does not is an error."""
    if name.startswith(("/", ".", "~")):
        return bool(_from_folder(name, Path(name).expanduser(), STRICT))
    is_in_a_folder = fetched is not None or Path(name).expanduser().is_dir()
    return bool(find_checkpoint(name, fetched) if is_in_a_folder else _from_cache(name, STRICT))


def portable_name(name: str) -> str:
    """Make a folder's name absolute for a worker, which starts in another folder."""
    return str(folder.resolve()) if (folder := Path(name).expanduser()).is_dir() else name


def portable_folder(fetched: Path | None) -> Path | None:
    return fetched and fetched.resolve()


def copy_checkpoint(name: str, into: Path) -> Checkpoint:
    """Make a copy that works without the Hugging Face cache."""
    source, folder = _from_hub(name, ANY_WEIGHTS), into / _folder_name(name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The weights come last and appear whole, since they mark the copy as finished.
        files = filter(Path.is_file, source.folder.iterdir())
        for file in sorted(files, key=lambda path: path.match(_WEIGHTS) or path.match(_OLDER_WEIGHTS)):
            shutil.copyfile(file, draft := folder / ".part")
            draft.replace(folder / file.name)
        write_atomically(folder / _MANIFEST, json.dumps({"format": 1, "name": name, "revision": source.revision}))
        (folder / _MANIFEST).chmod(0o644)
    except OSError as error:
        raise ClinjudgeError(f"{folder} cannot be written ({error.strerror}). Name another folder.") from None
    return Checkpoint(name, folder, source.revision)


def _folder_name(name: str) -> str:
    return name.replace("/", "--")


def _is_complete(folder: Path, policy: LoadPolicy) -> bool:
    reads_input = any(any(folder.glob(name)) for name in ("tokenizer*", "vocab*", "spiece.model", IMAGE_SETTINGS))
    has_weights = any(folder.glob(_WEIGHTS)) or (policy.older_weights and any(folder.glob(_OLDER_WEIGHTS)))
    return (folder / "config.json").is_file() and reads_input and has_weights


def _from_folder(name: str, folder: Path, policy: LoadPolicy) -> Checkpoint:
    if not _is_complete(folder, policy):
        raise ClinjudgeError(f"{folder} is not a model: it needs config.json, a tokenizer and .safetensors weights.")
    try:
        revision = str(json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))["revision"])
    except (OSError, ValueError, KeyError, TypeError):
        # Retrained weights must not be served the replies of the old ones.
        files = sorted(path for path in folder.iterdir() if path.is_file())
        revision = digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    return Checkpoint(name, folder, revision, policy)


def _from_cache(name: str, policy: LoadPolicy) -> Checkpoint | None:
    try:
        folder = _snapshot(name, policy.files, local_files_only=True)
    except (OSError, ValueError):
        return None
    is_whole = _is_complete(folder, policy) and (not policy.code or any(folder.glob("*.py")))
    return Checkpoint(name, folder, folder.name, policy) if is_whole else None


def _from_hub(name: str, policy: LoadPolicy) -> Checkpoint:
    if cached := _from_cache(name, policy):
        return cached
    log.warning("Downloading the model %s from Hugging Face. This happens once, and none of your text is sent.", name)
    try:
        folder = _download(name, policy.files)
        if policy.older_weights and not any(folder.glob(_WEIGHTS)):
            folder = _download(name, [*policy.files, _OLDER_WEIGHTS])
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise ClinjudgeError(
            f"The model {name} could not be downloaded ({type(error).__name__}). Check its name and the network. "
            f"Offline, run 'clinjudge models fetch DIR' on another machine, copy DIR, and set {MODELS_VARIABLE}=DIR."
        ) from None
    if not _is_complete(folder, policy):
        raise ClinjudgeError(f"The model {name} has no .safetensors weights or no tokenizer. Name another.")
    return Checkpoint(name, folder, folder.name, policy)


def _snapshot(name: str, patterns: list[str], **options: Any) -> Path:
    from huggingface_hub import snapshot_download

    pinned = _PINNED.get(name)
    return Path(snapshot_download(name, revision=pinned, allow_patterns=patterns, ignore_patterns=["*/*"], **options))


def _download(name: str, patterns: list[str]) -> Path:
    import huggingface_hub as hub

    try:
        return _snapshot(name, patterns)
    except hub.errors.LocalEntryNotFoundError:
        # A mirror can name a newer revision than the one whose files it holds.
        files = [file for file in hub.list_repo_files(name) if "/" not in file and any(map(Path(file).match, patterns))]
    files.sort(key=lambda file: file == "config.json")  # last, so that a download that was cut off is not whole
    [folder] = {Path(hub.hf_hub_download(name, file, revision=_PINNED.get(name))).parent for file in files}
    return folder
