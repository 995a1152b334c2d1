"""The command line reads flags, makes one call and prints its result. It holds no logic."""
