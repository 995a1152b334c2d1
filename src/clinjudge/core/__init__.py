"""The types that every layer shares: cases, questions, verdicts, judges, measures, options and errors."""
