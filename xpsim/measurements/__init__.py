"""Measurements of real hardware, as rows that know the workload and the machine behind them."""
