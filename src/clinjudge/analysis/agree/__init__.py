"""`agree` reads people's labels, and measures how far a run's verdicts agree with them."""
