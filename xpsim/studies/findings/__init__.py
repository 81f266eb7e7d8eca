"""Published findings as checks. docs/findings.md describes their files."""
