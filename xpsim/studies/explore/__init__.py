"""Design-space exploration: the best designs, the trade-off front, and what matters."""
