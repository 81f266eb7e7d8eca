"""Published findings as checks. docs/reference/finding-files.md describes their files."""
