"""report.html is one file that works offline and makes no request."""
