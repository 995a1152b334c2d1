"""Local models, run by the workers of a Ray cluster."""
