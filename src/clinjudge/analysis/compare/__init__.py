"""`compare` compares systems with each other, and judges with each other."""
