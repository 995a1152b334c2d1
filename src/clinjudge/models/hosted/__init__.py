"""Chat models behind an HTTP endpoint, reached through litellm."""
