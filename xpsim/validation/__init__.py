"""Keeps a command of release 0.1.0 working. Validation itself is in studies/validate."""
