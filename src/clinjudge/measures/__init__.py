"""Each built-in measure has a module here, and `catalog` finds a measure by its name."""
