"""Writes notes from transcripts, for `score` to judge."""
