"""Publishes the sessions behind each push, from a git hook."""
