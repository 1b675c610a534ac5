"""Says where downloads and the judge's verdicts are kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """Return the folder in WIDESEARCH_CACHE_DIR, or else the platform's own. It may not exist yet."""
    return Path(os.environ.get("WIDESEARCH_CACHE_DIR") or user_cache_path("inspect-widesearch"))
