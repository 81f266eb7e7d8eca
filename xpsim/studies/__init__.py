"""Questions that take many runs: sweeps, explorations, findings, validation and fits."""
