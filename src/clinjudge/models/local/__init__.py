"""Run models on this machine, through transformers."""
