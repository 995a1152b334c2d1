"""The judge that runs on this machine: a trained search for passages, and a trained inference model."""
