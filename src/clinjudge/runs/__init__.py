"""The run folder: stored replies, results and their signature."""
