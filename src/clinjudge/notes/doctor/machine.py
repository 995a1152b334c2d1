"""Examine what is installed here, and how this machine reaches others. Nothing is sent or downloaded."""

import os
import platform
import re
import ssl
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from urllib.request import getproxies

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.config import named_models
from clinjudge.models.hosted.faults import UNREADABLE_CERTIFICATES
from clinjudge.models.local.checkpoints import is_on_disk, require_local_extra
from clinjudge.models.local.loading import best_device, cpu_has_bfloat16
from clinjudge.models.options import MODELS_VARIABLE
from clinjudge.notes.doctor.findings import Finding
from clinjudge.version import __version__

_FOR_DEVELOPERS = ("all", "dev")


def examine_machine(config: Path | None) -> Iterator[Finding]:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    yield Finding("ok", "versions", f"clinjudge {__version__}, litellm {metadata.version('litellm')}, {system}.")
    yield _extras()
    yield _proxy()
    yield _certificates()
    try:
        if named := named_models(config):
            yield Finding("ok", "settings", f"These judges are named: {', '.join(named)}.")
    except ClinjudgeError as error:
        yield Finding("FAIL", "settings", str(error))


def examine_local_models(names: list[str], fetched: Path | None, purpose: str) -> Iterator[Finding]:
    try:
        require_local_extra(purpose, ", or name an LLM judge with --judge MODEL")
        lacking = [name for name in dict.fromkeys(names) if not is_on_disk(name, fetched)]
    except ClinjudgeError as error:
        yield Finding("FAIL", "models", str(error))
        return
    yield _device()
    if not lacking:
        yield Finding("ok", "models", f"On disk: {', '.join(dict.fromkeys(names))}.")
        return
    from huggingface_hub import is_offline_mode

    fix = f"Without a network, run 'clinjudge models fetch DIR' elsewhere, copy DIR, and set {MODELS_VARIABLE}=DIR."
    when = "and HF_HUB_OFFLINE forbids a download" if is_offline_mode() else "so the first run downloads them"
    yield Finding(
        "FAIL" if is_offline_mode() else "note", "models", f"Not on disk, {when}: {', '.join(lacking)}. {fix}"
    )


def _device() -> Finding:
    try:
        device = best_device()
    except (ImportError, OSError) as error:
        return Finding("FAIL", "device", f"PyTorch does not load ({type(error).__name__}). Install it again.")
    cpu = f"CPU, with {os.cpu_count()} cores and {'bfloat16' if cpu_has_bfloat16() else 'float32'}"
    return Finding("ok", "device", f"{cpu if device == 'cpu' else device.upper()}.")


def _extras() -> Finding:
    needs = defaultdict(list)
    for requirement in metadata.requires("clinjudge") or ():
        if (found := re.match(r"([\w.-]+).*extra == .(\w+)", requirement)) and found[2] not in _FOR_DEVELOPERS:
            needs[found[2]].append(found[1])
    whole = [extra for extra, names in needs.items() if all(any(metadata.distributions(name=own)) for own in names)]
    lacking = ", ".join(extra for extra in needs if extra not in whole)
    rest = f' Not installed: {lacking}. To add one: pip install "clinjudge[NAME]"' if lacking else ""
    return Finding("ok", "extras", f"Installed: {', '.join(whole) or 'none'}.{rest}")


def _proxy() -> Finding:
    proxies = {name: url for name, url in getproxies().items() if name in ("http", "https", "all")}
    if not proxies:
        return Finding("ok", "proxy", "None is set.")
    named = ", ".join(f"{name.upper()}_PROXY is {url.rpartition('@')[2]}" for name, url in sorted(proxies.items()))
    return Finding("note", "proxy", f"{named}. It carries requests to any host but this one and those in NO_PROXY.")


def _certificates() -> Finding:
    if not (file := os.environ.get("SSL_CERT_FILE")):
        return Finding("ok", "certificates", "The public authorities are trusted. SSL_CERT_FILE can name your own.")
    try:
        count = ssl.create_default_context(cafile=file).cert_store_stats()["x509"]
    except OSError:
        return Finding("FAIL", "certificates", f"{UNREADABLE_CERTIFICATES}.")
    return Finding("ok", "certificates", f"Only those in SSL_CERT_FILE are trusted. It holds {count}.")
