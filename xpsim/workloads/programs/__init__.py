"""Real programs, and how their accesses are recorded."""
