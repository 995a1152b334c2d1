"""Audits of a benchmark: its duplicates, its leaks and its key."""
