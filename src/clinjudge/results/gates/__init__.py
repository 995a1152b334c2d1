"""Gates are limits on a run's figures, for CI."""
