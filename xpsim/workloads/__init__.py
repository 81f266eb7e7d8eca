"""Each kind of workload, and how it becomes jobs for a machine."""
