"""Questions, verdicts and the judges that turn one into the other."""
