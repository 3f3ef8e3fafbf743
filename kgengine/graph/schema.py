"""The properties of nodes and edges with their Cypher types, in the order of the tables."""

NODE_PROPERTIES = {
    **dict.fromkeys(("id", "label"), "STRING"),
    "aliases": "STRING[]",
    **dict.fromkeys(("kind", "lang", "pos", "gloss", "source"), "STRING"),
}
EDGE_PROPERTIES = {
    "id": "STRING",
    "weight": "DOUBLE",
    **dict.fromkeys(("sources", "predicates"), "STRING[]"),
    **dict.fromkeys(("dimension", "sentence", "method"), "STRING"),
    "score": "DOUBLE",
    "offensive": "BOOL",
}

WORDNET_ID = r"^(wn\d*:|oewn-)"
WIKIDATA_ID = r"^Q\d+$"
