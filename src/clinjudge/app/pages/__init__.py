"""The pages of the app, with a module for each."""
