"""xpsim: a simulator of Optane persistent memory and of designs like it.

The names in __init__.pyi are the public API. Each is loaded on first use, so that the command line
starts quickly.
"""

import lazy_loader

from xpsim import reports
from xpsim._version import __version__ as __version__
from xpsim.engine.presentation import Presenter

Presenter.plot = reports.plot
Presenter.html = reports.html
Presenter.write_page = reports.write_page

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
