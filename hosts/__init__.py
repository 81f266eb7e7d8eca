"""The adapters for gem5, Ramulator 2 and SST, and the study that compares them."""
