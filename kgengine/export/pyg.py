"""Tensors under the names that PyTorch Geometric's `Data` expects."""

from pathlib import Path

import numpy as np

from kgengine.errors import needs_extra
from kgengine.graph.adjacency import Adjacency

with needs_extra("neural"):
    import torch


def write(graph: Adjacency, out: Path) -> None:
    """Only tensors, numbers and lists of text, so that torch loads it with weights_only=True."""
    content = {
        "num_nodes": graph.nodes.height,
        "edge_index": torch.from_numpy(np.stack([graph.head, graph.tail], dtype=np.int64)),
        "edge_type": torch.from_numpy(graph.relation.astype(np.int64)),
        "edge_weight": torch.from_numpy(graph.weight.copy()),
        "edge_offensive": torch.from_numpy(graph.offensive.copy()),
        "node_id": graph.nodes["id"].to_list(),
        "node_label": graph.nodes["label"].to_list(),
        "relation_names": [relation.name for relation in graph.relations],
    }
    torch.save(content, out)
