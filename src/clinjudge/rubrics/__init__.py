"""Read, check and write the checklists and rubrics that a note is held to."""
