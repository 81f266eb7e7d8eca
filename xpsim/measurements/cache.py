"""Where the public measurements are kept."""

import os
from pathlib import Path


def cache_directory() -> Path:
    """Where `xpsim data fetch` puts them."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xpsim/measurements"


def default_data() -> Path | None:
    """XPSIM_DATA, else the cache if anything was fetched."""
    if os.environ.get("XPSIM_DATA"):
        return Path(os.environ["XPSIM_DATA"])
    cache = cache_directory()
    return cache if any(cache.rglob("*.csv")) or any(cache.rglob("*.json")) else None
