"""Keeps imports such as `xpsim.elf.index` working, as the manual of release 0.1.0 has them."""

import sys

from xpsim.workloads.elf import caching, index, study, timing

for module in (caching, index, study, timing):
    sys.modules[module.__name__.replace(".workloads", "")] = module
