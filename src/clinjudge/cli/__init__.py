"""Arguments in, results out: a module per command, and no logic."""
