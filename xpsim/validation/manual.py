"""`python -m xpsim.validation.manual` is the earlier name of `python -m xpsim.reports.manual`."""

import runpy

if __name__ == "__main__":
    runpy.run_module("xpsim.reports.manual", run_name="__main__")
