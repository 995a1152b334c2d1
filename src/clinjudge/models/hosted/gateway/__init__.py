"""Run litellm in a process of its own.

litellm is steered by dozens of global settings and environment variables, which can redirect a request, swap its model,
add a key or hand its text to a logger. In that process none of the host program's apply, and none of ours reach it.
"""
