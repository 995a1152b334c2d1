"""Rubrics and checklists are written row by row here, and every version is kept."""
