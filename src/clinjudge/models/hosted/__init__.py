"""Reach chat models behind an HTTP endpoint, through litellm."""
