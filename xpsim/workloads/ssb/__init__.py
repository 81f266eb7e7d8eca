"""The Star Schema Benchmark, as Daase et al. (SIGMOD 2021, section 6.2) wrote it by hand."""
