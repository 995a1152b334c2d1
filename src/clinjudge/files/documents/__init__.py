"""Transcripts and notes as other systems store them, turned into the text that is judged."""
