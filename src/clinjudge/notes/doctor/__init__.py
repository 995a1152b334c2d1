"""`clinjudge doctor` says whether a set-up will work, before any patient text moves."""
