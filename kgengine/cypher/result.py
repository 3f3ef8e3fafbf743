"""The rows that a query returned."""

# Annotations stay text, so that inspect.signature works on methods whose types are imported late.
from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from kgengine.errors import QueryError, needs_extra

if TYPE_CHECKING:
    import pyarrow

type Row = dict[str, Any]
FACT = ("head", "relation", "tail")


def is_edge(value: Row) -> bool:
    return value.keys() >= set(FACT)


def elements_in(value: object) -> Iterator[Row]:
    """The nodes and edges in a value, however deep in lists, maps and paths."""
    if isinstance(value, dict) and (is_edge(value) or value.keys() >= {"id", "kind"}):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from elements_in(each)


class Result(Sequence[Row]):
    """A sequence of rows, each a dict from column name to value.

    A node is a dict of its properties. An edge also has `head`, `relation` and `tail`.
    A path is `{"nodes": [...], "edges": [...]}`.
    """

    def __init__(
        self, columns: list[str], data: list[list[Any]] | pyarrow.Table, total: int = 0
    ) -> None:
        self.columns = columns
        self.total = total or len(data)
        """More than its length only where the HTTP server fetched just the first rows."""
        self._data = data

    @cached_property
    def rows(self) -> list[list[Any]]:
        """The rows as lists, in the order of `columns`."""
        if isinstance(self._data, list):
            return self._data
        return list(map(list, zip(*(c.to_pylist() for c in self._data.columns), strict=True)))

    def to_arrow(self) -> pyarrow.Table:
        if not isinstance(self._data, list):
            return self._data
        import pyarrow

        try:
            columns = [[row[at] for row in self._data] for at in range(len(self.columns))]
            return pyarrow.table(list(map(pyarrow.array, columns)), names=self.columns)
        except (pyarrow.ArrowException, OverflowError) as error:
            raise QueryError(f"A column mixes values that Arrow cannot: {error}") from error

    def to_pandas(self) -> Any:
        with needs_extra("frames"):
            import pandas  # noqa: F401
        return self.to_arrow().to_pandas()

    def to_networkx(self) -> Any:
        """A MultiDiGraph of the nodes, edges and paths in the rows, with edges keyed by type."""
        with needs_extra("frames"):
            import networkx

        graph = networkx.MultiDiGraph()
        named = iter(self) if set(self.columns) >= set(FACT) else ()
        for element in (*elements_in(self.rows), *named):
            if is_edge(element):
                graph.add_edges_from(
                    [(*(element[end] for end in ("head", "tail", "relation")), element)]
                )
            else:
                graph.add_nodes_from([(element["id"], element)])
        if self and not graph:
            raise QueryError("The rows hold no node, edge or path to make a graph of.")
        return graph

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[Row]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            is_plain = index.step is None
            return list(Result(self.columns, (self._data if is_plain else self.rows)[index]))
        return dict(zip(self.columns, self.rows[index], strict=True))

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} rows of {', '.join(self.columns)}>"
