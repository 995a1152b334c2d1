"""Each page of the app has a module here."""
