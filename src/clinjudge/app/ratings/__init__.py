"""People's answers about a run: blind ratings, and reviews of the judge."""
