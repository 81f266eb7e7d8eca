"""A worked example of simulating a data structure: the Elf index with selective caching."""
