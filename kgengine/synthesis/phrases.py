"""Columns of nodes as columns of phrases. Each label is put into each form once."""

import numpy as np
import polars as pl

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Numbers
from kgengine.relations import HAS_SENSE
from kgengine.synthesis import grammar
from kgengine.synthesis.templates import Ends, Wording
from kgengine.synthesis.usage import Usage

_FORMS = list(grammar.FORMS)
_SCHEMA = {"text": pl.String, "fits": pl.Boolean, "is_plural": pl.Boolean}


class Phrases:
    def __init__(self, graph: Adjacency, wordings: list[Wording], only_everyday: bool) -> None:
        self._graph, self._usage = graph, Usage(graph) if only_everyday else None
        forms = [list(map(_FORMS.index, each.forms)) for each in wordings]
        self._forms = np.array(forms, np.int64).reshape(-1, 2)
        self._rows = np.full((len(_FORMS), len(graph.word)), -1, np.int32)
        self._made = pl.DataFrame(schema=_SCHEMA)
        links = graph.of_relation(np.arange(len(graph.head)), HAS_SENSE)
        self._in_dictionary = np.isin(graph.word, graph.word[graph.head[links]])

    def of(self, nodes: Numbers, relations: Numbers, is_tail: Numbers | bool) -> pl.DataFrame:
        """`text`, `fits` and `is_plural`, for nodes at one end of facts of these relations."""
        forms = self._forms[relations, np.asarray(is_tail, np.int64)]
        is_new = self._rows[forms, nodes] < 0
        new = np.unique(nodes[is_new].astype(np.int64) * len(_FORMS) + forms[is_new])
        new_nodes, new_forms = np.divmod(new, len(_FORMS))
        described = self._graph.nodes.select("label", "pos")[new_nodes].iter_rows()
        listed = self._in_dictionary[new_nodes].tolist()
        made = map(self._phrase, described, new_forms.tolist(), listed, strict=True)
        self._rows[new_forms, new_nodes] = self._made.height + np.arange(len(new))
        if len(new):
            more = pl.DataFrame(list(made), _SCHEMA, orient="row")
            self._made = pl.concat([self._made, more], rechunk=True)
        return self._made[self._rows[forms, nodes]]

    def ends(self, heads: Numbers, relations: Numbers, tails: Numbers) -> Ends:
        head, tail = self.of(heads, relations, False), self.of(tails, relations, True)
        return Ends(head["text"], head["is_plural"].to_numpy(), tail["text"])

    def _phrase(
        self, node: tuple[str, str | None], form: int, in_dictionary: bool
    ) -> tuple[str, bool, bool]:
        text, fits, is_plural = grammar.phrase(*node, _FORMS[form])
        if fits and self._usage:
            fits = grammar.is_everyday(node[0], _FORMS[form], in_dictionary)
            fits = fits and self._usage.allows(text, _FORMS[form] in ("bare", "kind", "adjective"))
        return text, fits, is_plural
