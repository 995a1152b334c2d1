"""Every call to a model goes through this package."""
