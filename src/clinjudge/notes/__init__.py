"""Turns notes into questions, and verdicts into recall, style and veracity."""
