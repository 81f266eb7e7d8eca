"""Scores the model against measurements."""
