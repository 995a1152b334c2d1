"""`clinjudge qa mcq`, `qa blank` and `qa vqa` mark answers against a key."""
