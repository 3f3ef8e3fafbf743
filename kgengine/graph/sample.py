"""The sample that ships with the package: everyday facts written in the five sources' formats."""

import hashlib
from pathlib import Path

from kgengine import __version__
from kgengine.graph.folder import MANIFEST
from kgloaders.cache import cache_folder
from kgloaders.catalog import MAIN_SOURCES

SAMPLE_FILES = Path(__file__).resolve().parent.parent / "sample"
SAMPLE_PATHS = {name: [SAMPLE_FILES / name] for name in MAIN_SOURCES}


def is_sample_graph(root: Path) -> bool:
    return root.parent == cache_folder().absolute() and root.name.startswith("sample-")


def sample_graph() -> Path:
    """The folder of the sample graph, which the real loaders build on first use."""
    files = sorted(filter(Path.is_file, SAMPLE_FILES.rglob("*")))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]
    root = cache_folder() / f"sample-{__version__}-{digest}"
    if not (root / MANIFEST).exists():
        from kgengine.graph.build import build_graph

        build_graph(root, SAMPLE_PATHS)
    return root
