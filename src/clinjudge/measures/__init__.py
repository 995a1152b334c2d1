"""The built-in measures, with a module for each, and the lookup of a measure by its name."""
