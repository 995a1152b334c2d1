"""Find the option that a free reply chose."""
