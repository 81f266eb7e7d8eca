"""Runs the same streams in each host and in the model alone. See docs/reference/hosts.md."""
