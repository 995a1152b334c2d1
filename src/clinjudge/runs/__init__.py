"""A job runs here in its locked folder, with the replies that are stored there."""
