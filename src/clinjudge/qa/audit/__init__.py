"""Audit a benchmark for duplicates, leaks and faults in its key."""
