"""`clinjudge generate` writes notes from transcripts, for `score` to judge."""
