"""Limits on a run's figures, for CI."""
