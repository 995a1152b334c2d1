"""The judge that is a chat model: its prompts, and the reading of its replies."""
