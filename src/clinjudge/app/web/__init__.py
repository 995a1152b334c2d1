"""Requests are admitted and answered here, whichever page they are for."""
