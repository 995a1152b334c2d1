"""People's labels, and how far a run's verdicts agree with them."""
