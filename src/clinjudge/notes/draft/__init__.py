"""`clinjudge rubric draft` has a judge write checklists."""
