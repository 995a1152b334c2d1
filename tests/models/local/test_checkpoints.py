from pathlib import Path

import huggingface_hub as hub
import pytest

from clinjudge import ClinjudgeError
from clinjudge.judge.options import INFERENCE_MODEL
from clinjudge.models.local.checkpoints import copy_checkpoint, find_checkpoint


def test_a_mirror_that_cannot_list_its_newest_revision_is_read_file_by_file(monkeypatch):
    fetched = []

    def no_snapshot(*_, **__):
        raise hub.errors.LocalEntryNotFoundError("404")

    def download(_, file, revision):
        fetched.append(file)
        (path := Path("abc123", file)).parent.mkdir(exist_ok=True)
        path.touch()
        return path

    files = ["config.json", "model.safetensors", "onnx/config.json", "run.py", "tokenizer.json"]
    monkeypatch.setattr(hub, "snapshot_download", no_snapshot)
    monkeypatch.setattr(hub, "list_repo_files", lambda _: files)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    assert find_checkpoint("some/model").revision == "abc123"
    assert fetched == ["model.safetensors", "tokenizer.json", "config.json"]


def test_the_judge_asks_for_the_revision_that_it_was_trained_on(monkeypatch):
    asked = []

    def snapshot(_, revision, **__):
        asked.append(revision)
        return model_folder(revision or "newest")

    monkeypatch.setattr(hub, "snapshot_download", snapshot)
    assert len(find_checkpoint(INFERENCE_MODEL).revision) == 40
    assert find_checkpoint("some/model").revision == "newest"
    assert [bool(revision) for revision in asked] == [True, False]


def test_a_fetched_model_of_another_revision_is_refused(monkeypatch):
    monkeypatch.setattr(hub, "snapshot_download", lambda *_, **__: model_folder("another"))
    copy_checkpoint(INFERENCE_MODEL, Path("fetched"))
    with pytest.raises(ClinjudgeError, match=r"has another revision of .* run: clinjudge models fetch"):
        find_checkpoint(INFERENCE_MODEL, Path("fetched"))


def model_folder(name):
    Path(name).mkdir(exist_ok=True)
    for file in ("config.json", "model.safetensors", "tokenizer.json"):
        Path(name, file).touch()
    return name
