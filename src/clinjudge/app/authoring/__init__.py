"""Writing rubrics and checklists row by row, and keeping every version."""
