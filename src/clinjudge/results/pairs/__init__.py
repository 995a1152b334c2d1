"""Paired tests between the systems of one run or of several."""
