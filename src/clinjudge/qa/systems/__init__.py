"""The systems under test are built and prompted here."""
