"""The embedded judge runs on this machine, with a trained search for passages and a trained inference model."""
