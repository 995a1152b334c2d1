"""`clinjudge serve` checks notes over HTTP."""
