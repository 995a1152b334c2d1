"""A finished run is shown here, in the terminal and as a page."""
