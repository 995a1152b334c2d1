"""This package holds a finished run: its stored files, scores, slices, gates and paired systems."""
