"""`check` judges one note, and writes nothing."""
