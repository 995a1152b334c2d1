"""`clinjudge rubric try` shows how a rubric is judged on a few notes."""
