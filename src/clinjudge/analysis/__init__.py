"""The commands that examine finished runs and judges."""
