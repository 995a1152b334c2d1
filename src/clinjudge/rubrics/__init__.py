"""What a note is held to: checklists and rubrics."""
