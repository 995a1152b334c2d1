"""This is the clinicians' web app. Its pages are plain forms, and the server keeps no answer or draft in memory."""
