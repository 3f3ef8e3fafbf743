"""Where files that can be fetched or built again are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("KGENGINE_CACHE") or platformdirs.user_cache_dir("kgengine"))
