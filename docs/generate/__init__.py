"""Writes everything in the manual that the code knows or computes."""
