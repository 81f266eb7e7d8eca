"""Fits a machine's parameters to measurements."""
