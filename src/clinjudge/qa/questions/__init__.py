"""Read benchmarks' questions, keys and stored responses."""
