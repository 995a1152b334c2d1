"""The readers of benchmarks' questions, keys and stored responses."""
