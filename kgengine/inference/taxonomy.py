"""The kinds that a thing belongs to, as far as they can be trusted."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgengine.graph.arrays import (
    Flags,
    Numbers,
    Reals,
    mapped_arrays,
    row_places,
    row_starts,
    save_arrays,
)
from kgengine.graph.folder import Snapshot
from kgengine.graph.network import Network

_LAYOUT = "taxonomy-1"
MAX_LEVELS = 12
# Two kinds in a row that one person stated, and no more.
_WEAKEST = 0.2
_BATCH = 50_000


class Kinds(NamedTuple):
    """A row for each thing asked about, at level 0, and one for each of its kinds."""

    origin: Numbers
    """The place of the thing among those asked about."""
    concept: Numbers
    level: Numbers
    strength: Reals
    previous: Numbers
    """The row that this one was reached from, or -1."""
    step: Numbers
    climbs: Flags
    """Whether that step says 'is a kind of'. Otherwise it joins a word and its main sense."""

    def steps_to(self, row: int) -> tuple[int, ...]:
        steps = []
        while self.previous[row] >= 0:
            steps.append(int(self.step[row]))
            row = self.previous[row]
        return tuple(reversed(steps))


class Taxonomy:
    def __init__(self, snapshot: Snapshot, network: Network) -> None:
        self.network = network
        self._rungs = mapped_arrays(snapshot.derived(_LAYOUT, self._write))
        self.breadth = self._rungs["breadth"]
        """For each concept, the number of concepts that are kinds of it, however far down."""

    @property
    def ladder(self) -> tuple[Numbers, Numbers]:
        """The concepts just above each, as compressed sparse rows."""
        return self._rungs["starts"], self._rungs["above"]

    def kinds_of(self, concepts: Numbers, levels: int = MAX_LEVELS) -> Kinds:
        rungs, count, size = self._rungs, len(concepts), len(self.network.concept)
        none, zeros = np.full(count, -1), np.zeros(count, np.int64)
        last = Kinds(
            np.arange(count),
            concepts.astype(np.int64),
            zeros,
            np.ones(count),
            none,
            none,
            zeros > 0,
        )
        rounds, seen, first_row = [last], last.origin * size + last.concept, 0
        while len(last.origin):
            rows, places = row_places(rungs["starts"], last.concept)
            steps, climbs = rungs["step"][places], rungs["climbs"][places]
            reached = Kinds(
                last.origin[rows],
                rungs["above"][places],
                last.level[rows] + climbs,
                last.strength[rows] * rungs["strength"][places],
                first_row + rows,
                steps,
                climbs,
            )
            keys = reached.origin * size + reached.concept
            is_new = seen[seen.searchsorted(keys).clip(max=len(seen) - 1)] != keys
            usable = (reached.level <= levels) & (reached.strength >= _WEAKEST)
            fresh = np.flatnonzero(is_new & usable & ~self.network.graph.is_hidden(steps >> 1))
            fresh = fresh[np.argsort(-reached.strength[fresh], kind="stable")]
            new_keys, firsts = np.unique(keys[fresh], return_index=True)
            first_row += len(last.origin)
            last = Kinds._make(column[fresh[firsts]] for column in reached)
            seen = np.sort(np.concatenate([seen, new_keys]), kind="stable")
            rounds.append(last)
        return Kinds(*map(np.concatenate, zip(*rounds, strict=True)))

    def _write(self, folder: Path) -> None:
        from kgengine.inference.rungs import find_rungs

        rungs, size = find_rungs(self.network), len(self.network.concept)
        self._rungs = {name: rungs[name].to_numpy() for name in rungs.columns if name != "concept"}
        self._rungs["starts"] = row_starts(rungs["concept"].to_numpy(), size)
        things = rungs.filter("climbs")["concept"].unique().to_numpy()
        breadth = np.zeros(size, np.int32)
        for start in range(0, len(things), _BATCH):
            kinds = self.kinds_of(things[start : start + _BATCH])
            breadth += np.bincount(kinds.concept[kinds.level > 0], minlength=size)
        save_arrays(folder, breadth=breadth, **self._rungs)
