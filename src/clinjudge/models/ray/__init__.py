"""Run local models on the workers of a Ray cluster."""
