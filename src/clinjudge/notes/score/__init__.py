"""`clinjudge score` judges notes."""
