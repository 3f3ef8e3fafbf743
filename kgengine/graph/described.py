"""The sources' tables, read together. Linking and marking both start from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from kgloaders.catalog import COPIES


def scan(sources: Mapping[str, Path], table: str) -> pl.LazyFrame:
    """All sources' rows in order, with the name of the source that loaded each in `loader`."""
    return pl.concat(
        pl.scan_parquet(sorted((path / table).iterdir()), glob=False).with_columns(
            loader=pl.lit(name), is_copy=name in COPIES
        )
        for name, path in sources.items()
    )


@dataclass(frozen=True)
class Described:
    nodes: pl.DataFrame
    """Sorted by id."""
    senses: pl.DataFrame
    """`id`, `name`, `rank`, `is_label`, `source` and `term`, for each name of each sense."""
    identifiers: pl.DataFrame
    statements: pl.LazyFrame

    @cached_property
    def synsets(self) -> pl.DataFrame:
        """The names of WordNet's senses, with `pos`, `lexfile` and `edition`."""
        lexfiles = self.identifiers.filter(scheme="lexfile").select("id", lexfile="value")
        return (
            self.senses.filter(source="wordnet")
            .join(self.nodes.select("id", "pos"), on="id")
            .join(lexfiles.unique("id"), on="id", how="left")
            .with_columns(edition=INVENTORY)
        )


INVENTORY = pl.col("id").str.extract(r"^(/c/|Q|[^:-]*[:-])").fill_null("")
"""The set of senses that an id belongs to: wn:, wn31:, oewn-, Q or /c/."""
