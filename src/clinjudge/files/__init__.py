"""Tables and text as people really save them."""
