"""This package computes intervals, tests, agreement and the overlap of texts."""
