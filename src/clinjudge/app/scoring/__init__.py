"""Notes are uploaded and scored here, by the same job as `score` runs."""
