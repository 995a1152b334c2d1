"""This package parses a note into sections, blocks and claims, and says what every other character of it is."""
