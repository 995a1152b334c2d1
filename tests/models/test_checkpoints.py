from pathlib import Path

import huggingface_hub as hub

from clinjudge.models.checkpoints import find_checkpoint


def test_a_mirror_that_cannot_list_its_newest_revision_is_read_file_by_file(monkeypatch):
    fetched = []

    def no_snapshot(*_, **__):
        raise hub.errors.LocalEntryNotFoundError("404")

    def download(_, file):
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
