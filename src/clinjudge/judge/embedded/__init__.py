"""The judge that runs on this machine: rules, retrieval and an entailment model."""
