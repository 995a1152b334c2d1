"""This package turns transcripts and notes, as other systems store them, into the text that is judged."""
