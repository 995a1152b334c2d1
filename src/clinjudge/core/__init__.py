"""Every layer shares these types: cases, questions, verdicts, judges, measures, options and errors."""
