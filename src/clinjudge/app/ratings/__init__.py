"""People rate a run's outputs blind here, and review its judge."""
