"""These commands write notes, score them, and help to make their rubrics and checklists."""
