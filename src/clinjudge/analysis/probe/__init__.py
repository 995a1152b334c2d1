"""`probe` makes known changes to notes, which test a judge without labels."""
