"""A fictional clinic's own measure and judge."""
