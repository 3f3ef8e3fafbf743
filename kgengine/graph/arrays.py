"""Arrays and tables that are mapped from disk and not read, and compressed sparse rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow
from numpy.typing import NDArray

type Numbers = NDArray[np.int64]
type Flags = NDArray[np.bool_]
type Reals = NDArray[np.float64]

_FEW = 64


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)


def mapped_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")}


def save_table(file: Path, table: pl.DataFrame) -> None:
    table.write_ipc(file, record_batch_size=max(1, table.height))


def mapped_table(file: Path) -> pl.DataFrame:
    return pl.DataFrame(pyarrow.ipc.open_file(pyarrow.memory_map(str(file))).read_all())


def take(column: pl.Series, rows: Sequence[int] | NDArray[Any]) -> list[Any]:
    """Some values of a column. A gather has a start-up that is worth many single look-ups."""
    if len(rows) > _FEW:
        return column.gather(np.asarray(rows)).to_list()
    return [column[int(row)] for row in rows]


def row_starts(rows: NDArray[Any], count: int) -> Numbers:
    """Where each row starts, for entries that are sorted by the row they belong to."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))])


def row_places(starts: Numbers, rows: Numbers) -> tuple[Numbers, Numbers]:
    """For each entry of these rows: its row's place in `rows`, and its own place."""
    return range_places(starts[rows], starts[rows + 1])


def range_places(starts: Numbers, stops: Numbers) -> tuple[Numbers, Numbers]:
    counts = stops - starts
    origins = np.repeat(np.arange(len(starts)), counts)
    return origins, np.arange(len(origins)) + (stops - np.cumsum(counts))[origins]
