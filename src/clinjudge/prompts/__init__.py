"""Jinja templates, one file each, and their loader."""
