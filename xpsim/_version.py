"""The release's number, in a module that any other may import without making a cycle."""

__version__ = "0.2.0"
