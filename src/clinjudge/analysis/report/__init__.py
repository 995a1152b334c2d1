"""`clinjudge report` writes the report of a finished run again."""
