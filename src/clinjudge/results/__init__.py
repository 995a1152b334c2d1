"""A finished run: its stored files, scores, slices, gates and paired systems."""
