"""How xpsim reads and writes: files, units, YAML and expressions."""
