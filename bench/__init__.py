"""Speed benchmarks. `python -m bench --help` says how to run them."""
