"""Trains the embedded judge. Run `python -m training --help`."""
