"""Search for the nearest vectors, in a FAISS index that is sized for their number."""

import math
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from kgengine.embedding import DIMENSIONS, Vectors
from kgengine.errors import needs_extra
from kgengine.graph.arrays import Numbers
from kgloaders.progress import progress_bar

with needs_extra("match"):
    import faiss

_UNDIVIDED_UP_TO = 20_000
_SAMPLES_PER_CELL = 40
_CELLS_SEARCHED = 96

type Batches = Callable[[], Iterable[tuple[Numbers, Vectors]]]


def write_index(file: Path, count: int, batches: Batches, trained: Path) -> None:
    """`batches` gives ids with vectors. `trained` is a folder that keeps the cells for reuse."""
    cells = 1 if count <= _UNDIVIDED_UP_TO else 1 << round(math.log2(4 * math.sqrt(count)))
    kept = trained / f"cells-{cells}.faiss"
    index = faiss.read_index(str(kept)) if kept.exists() else _trained(cells, count, batches)
    if cells > 1 and not kept.exists():
        faiss.write_index(index, str(file))
        file.replace(kept)
    with progress_bar("Indexing", count) as report:
        for ids, vectors in batches():
            index.add_with_ids(vectors, ids)
            report(index.ntotal)
    faiss.write_index(index, str(file))


def _trained(cells: int, count: int, batches: Batches) -> Any:
    index: Any = faiss.index_factory(DIMENSIONS, f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid = 1
    share = max(_UNDIVIDED_UP_TO, _SAMPLES_PER_CELL * cells) / max(1, count)
    rng = np.random.default_rng(0)
    sample = [vectors[rng.random(len(ids)) < share] for ids, vectors in batches()]
    index.train(np.concatenate(sample) if sample else np.eye(DIMENSIONS, dtype=np.float32))
    return index


class Nearest:
    def __init__(self, file: Path) -> None:
        self.on_gpu = faiss.get_num_gpus() > 0
        index: Any = faiss.read_index(str(file), 0 if self.on_gpu else faiss.IO_FLAG_MMAP)
        index.nprobe = _CELLS_SEARCHED
        self._index = faiss.index_cpu_to_all_gpus(index, ngpu=1) if self.on_gpu else index
        # An index on a GPU serves one thread at a time, and one on the CPU uses all cores anyway.
        self._lock = threading.Lock()

    def search(self, vectors: Vectors, count: int) -> tuple[Vectors, Numbers]:
        """For each vector, the cosines and the ids of the nearest. An id of -1 pads a row."""
        with self._lock:
            cosines, ids = self._index.search(vectors, count)
        return cosines, ids
