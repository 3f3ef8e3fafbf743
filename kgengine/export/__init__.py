"""The graph in other tools' formats. Each writer streams the tables, a batch at a time."""

FORMATS = ("kgtk", "ttl", "nt", "neo4j-import", "pyg")
