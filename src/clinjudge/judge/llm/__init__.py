"""Use a chat model as a judge: build its prompts, and read its replies."""
