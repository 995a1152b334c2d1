"""These commands examine finished runs and judges."""
