"""This package splits notes and transcripts into sentences, sections and speaker turns, with their offsets."""
