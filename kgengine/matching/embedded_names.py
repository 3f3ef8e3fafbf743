"""The embeddings of a graph's names. They outlive a build, so the next embeds only new ones."""

import logging
import secrets
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgengine import embedding
from kgengine.graph import folder
from kgengine.graph.arrays import Numbers, mapped_table, save_table
from kgloaders.progress import progress_bar

log = logging.getLogger(__name__)

# Its version changes with the model.
FOLDER = "embeddings-1"
_SHARD = 8192
# Hardly any component of a unit vector is beyond 127 / _SCALE.
_SCALE = 400


class EmbeddedNames:
    """Shards of texts with their vectors. Each is written whole, so a killed run resumes."""

    def __init__(self, root: Path) -> None:
        self.folder = root / folder.DERIVED / FOLDER
        self.folder.mkdir(parents=True, exist_ok=True)

    def add(self, texts: pl.Series) -> int:
        """Embed those that are not there yet, and return their number."""
        stored = pl.concat([texts.clear(), *(shard["text"] for shard in self._shards())])
        new = texts.filter(~texts.is_in(stored.implode()))
        new = new.gather(new.str.len_bytes().arg_sort())
        if len(new) > _SHARD:
            log.info("Embedding %s names. If you stop it, it resumes there.", f"{len(new):,}")
        with progress_bar("Embedding names", len(new)) as report:
            for start in range(0, len(new), _SHARD):
                self._write(new.slice(start, _SHARD))
                report(start + _SHARD)
        return len(new)

    def of(self, texts: pl.Series) -> Iterator[tuple[Numbers, embedding.Vectors]]:
        """The places in `texts`, which is sorted, and their vectors, a shard at a time."""
        is_due = np.ones(len(texts), bool)
        for shard in self._shards() if len(texts) else ():
            places = texts.search_sorted(shard["text"]).clip(upper_bound=len(texts) - 1).to_numpy()
            wanted = (texts.gather(places) == shard["text"]).to_numpy() & is_due[places]
            is_due[places[wanted]] = False
            if wanted.any():
                codes: NDArray[np.int8] = shard["vector"].to_numpy()[wanted]
                yield places[wanted].astype(np.int64), np.divide(codes, _SCALE, dtype=np.float32)

    def _write(self, texts: pl.Series) -> None:
        vectors = embedding.embed(texts.to_list(), quantised=True)
        codes = (vectors * _SCALE).round().clip(-127, 127).astype(np.int8)
        partial = self.folder / f"{secrets.token_hex(8)}.partial"
        save_table(partial, pl.DataFrame({"text": texts, "vector": codes}))
        folder.flush(partial)
        partial.rename(partial.with_suffix(".arrow"))

    def _shards(self) -> Iterator[pl.DataFrame]:
        return map(mapped_table, sorted(self.folder.glob("*.arrow")))
