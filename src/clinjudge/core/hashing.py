"""One stable digest makes the ids, the signatures and the keys of stored replies."""

import hashlib
import json


def digest(*parts: object, length: int = 16) -> str:
    """Hash the parts. Stored runs hold these values, so the recipe must never change."""
    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode("ascii")).hexdigest()[:length]


def reply_key(*parts: object) -> str:
    """Return a longer digest for the store, where a collision would give one request another's reply."""
    return digest(*parts, length=40)
