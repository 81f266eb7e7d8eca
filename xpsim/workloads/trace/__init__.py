"""Runs traces: files of several formats, arrays of accesses, and recordings of programs."""
