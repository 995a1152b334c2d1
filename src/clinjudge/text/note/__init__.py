"""One model of a note: its sections, blocks and claims, and what every other character of it is."""
