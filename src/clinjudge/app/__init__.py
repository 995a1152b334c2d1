"""This is the clinicians' web app. Its pages show what the rest works out, and hold no logic of their own."""
