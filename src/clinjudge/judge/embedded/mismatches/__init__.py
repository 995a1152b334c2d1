"""Differences of number, drug, side and negation, which rules see more surely than a small model does."""
