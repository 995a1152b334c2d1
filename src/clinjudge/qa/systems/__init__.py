"""The systems under test, and the prompts that they get."""
