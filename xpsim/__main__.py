"""`python -m xpsim`."""

from xpsim.cli import main

main()
