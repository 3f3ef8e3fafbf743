"""The subgraphs of texts, or of questions with each of their options, as a PyTorch dataset."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kgengine.engine import Engine
from kgengine.errors import needs_extra
from kgengine.matching.mentions import Passage, find_mentions
from kgengine.paths.search import Search
from kgengine.question import Question
from kgengine.threads import in_parallel
from kgloaders.progress import progress_bar

with needs_extra("neural"):
    import torch

OTHER, IN_TEXT, IN_OPTION = range(3)
"""The values of `node_type`."""
_CHUNK = 256

type Arrays = dict[str, np.ndarray]


class SubgraphDataset(torch.utils.data.Dataset[dict[str, Any]]):
    """An item has `text`, `options`, `label`, and `graphs`: one for each option, or else one.

    All are computed here, so the dataset holds only arrays and can go to worker processes.
    """

    def __init__(
        self, engine: Engine, questions: Sequence[Question], hops: int, limit: int
    ) -> None:
        self.relations = [relation.name for relation in engine.graph.relations]
        """The name of each `edge_type`."""
        self._questions, self._graphs = list(questions), list[list[Arrays]]()
        self._labels, search = engine.graph.labels, engine.search
        with progress_bar("Finding subgraphs", len(questions)) as report:
            for start in range(0, len(questions), _CHUNK):
                chunk = questions[start : start + _CHUNK]
                texts = [text for each in chunk for text in (each.text, *each.options)]
                found = iter(find_mentions(texts, engine.matcher))
                jobs = [
                    (next(found), [next(found) for _ in each.options] or [Passage("")])
                    for each in chunk
                ]
                self._graphs += in_parallel(
                    lambda job: [_arrays(search, job[0], o, hops, limit) for o in job[1]],
                    jobs,
                )
                report(start + len(chunk))

    def __len__(self) -> int:
        return len(self._questions)

    def __getitem__(self, at: int) -> dict[str, Any]:
        question = self._questions[at]
        graphs = [
            {
                name: torch.from_numpy(
                    values.astype(np.float32 if name == "edge_weight" else np.int64)
                )
                for name, values in graph.items()
            }
            for graph in self._graphs[at]
        ]
        return {
            "text": question.text,
            "options": list(question.options),
            "label": question.label,
            "graphs": graphs,
        }

    def labels(self, nodes: torch.Tensor) -> list[str]:
        """The text of each `node`, to embed or to show."""
        return self._labels.gather(nodes.cpu().numpy()).to_list()

    @staticmethod
    def collate(items: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """All graphs as one, as PyTorch Geometric batches them.

        `batch` is the graph of each node, and `question` the item of each graph. A missing `label`
        is -100, which PyTorch's losses ignore.
        """
        graphs = [graph for item in items for graph in item["graphs"]]
        sizes = torch.tensor([len(graph["node"]) for graph in graphs])
        offsets = sizes.cumsum(0) - sizes
        joined = ("node", "node_type", "edge_type", "edge_weight")
        return {
            **{name: torch.cat([graph[name] for graph in graphs]) for name in joined},
            "edge_index": torch.cat(
                [g["edge_index"] + o for g, o in zip(graphs, offsets, strict=True)], 1
            ),
            "batch": torch.repeat_interleave(sizes),
            "question": torch.repeat_interleave(
                torch.tensor([len(item["graphs"]) for item in items])
            ),
            "text": [item["text"] for item in items],
            "options": [item["options"] for item in items],
            "label": torch.tensor(
                [-100 if item["label"] is None else item["label"] for item in items]
            ),
        }


def _arrays(search: Search, text: Passage, option: Passage, hops: int, limit: int) -> Arrays:
    network, graph = search.network, search.network.graph
    sides = {IN_TEXT: text.mentions, IN_OPTION: option.mentions}
    nodes, edges = search.subgraph([m.nodes for side in sides.values() for m in side], hops, limit)
    types = np.full(len(nodes), OTHER, np.int8)
    for node_type, mentions in sides.items():
        types[np.isin(nodes, network.concept[[n for m in mentions for n in m.nodes]])] = node_type
    order = nodes.argsort()
    ends = network.concept[np.stack([graph.head[edges], graph.tail[edges]])]
    return {
        "node": nodes.astype(np.int32),
        "node_type": types,
        "edge_index": order[nodes[order].searchsorted(ends)].astype(np.int32),
        "edge_type": graph.relation[edges],
        "edge_weight": graph.weight[edges],
    }
