"""The `qa` commands score answers to medical questions, and test the benchmarks themselves."""
