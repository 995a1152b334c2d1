"""The judges that turn questions into verdicts are here."""
