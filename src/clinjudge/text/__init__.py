"""Sentences, sections and speaker turns, with their offsets."""
