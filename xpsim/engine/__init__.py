"""Runs a workload on a machine, here or on a cluster, and keeps and explains the result."""
