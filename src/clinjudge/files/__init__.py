"""This package reads and writes tables and text, in the forms in which people really save them."""
